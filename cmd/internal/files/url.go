package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/plume-forecast/plume/data"
)

func locateObject(ctx context.Context, url string) (*Bucket, string, error) {
	bucket, key, err := splitURL(ctx, url)
	if err == nil && (key == "" || strings.HasSuffix(key, "/")) {
		return nil, "", data.Invalidf("%s names no object; write it like s3://bucket/sales.csv", Name(url))
	}
	return bucket, key, err
}

func openObject(ctx context.Context, url string) (io.ReadCloser, error) {
	bucket, key, err := locateObject(ctx, url)
	if err != nil {
		return nil, err
	}
	object, err := bucket.get(ctx, key)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, data.Invalidf("cannot read %s: no such object", Name(url))
	case err != nil:
		return nil, fmt.Errorf("cannot read %s: %w", Name(url), err)
	}
	return object.Body, nil
}

// writeObject, given a guard, replaces only the version that was there before the guard agreed.
func writeObject(ctx context.Context, url string, guard Guard, write func(io.Writer) error) error {
	const attempts = 3
	bucket, key, err := locateObject(ctx, url)
	if err != nil {
		return err
	} else if guard == nil {
		return bucket.upload(ctx, key, nil, write)
	}
	for range attempts {
		var tag *string
		if tag, err = bucket.tagOf(ctx, key); err != nil {
			return err
		}
		if err := guard(ctx); err != nil {
			return err
		}
		if err = bucket.upload(ctx, key, tag, write); !errors.Is(err, ErrChanged) {
			break
		}
	}
	return err
}

// tagOf returns an object's tag: "" if it is absent, and nil if a policy that allows writing it forbids a look.
func (b *Bucket) tagOf(ctx context.Context, key string) (tag *string, err error) {
	head, err := b.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &b.name, Key: new(b.prefix + key)})
	switch status := statusOf(err); {
	case status == http.StatusNotFound:
		tag, err = new(""), nil
	case status == http.StatusForbidden:
		err = nil
	case err == nil:
		tag = head.ETag
	}
	return tag, err
}

// checkObject finds a missing bucket, an unreachable server or absent keys. A
// refusal proves nothing: a policy may allow writes and forbid listing.
func checkObject(ctx context.Context, url string) error {
	bucket, _, err := locateObject(ctx, url)
	if err != nil {
		return err
	}
	_, err = bucket.client.ListObjectsV2(ctx, &s3.ListObjectsV2Input{Bucket: &bucket.name, MaxKeys: aws.Int32(1)})
	switch {
	case statusOf(err) == http.StatusNotFound:
		return data.Invalidf("cannot write %s: no such bucket", Name(url))
	case err != nil && !strings.Contains(err.Error(), "AccessDenied"):
		return fmt.Errorf("cannot write %s: %w", Name(url), err)
	}
	return nil
}
