package files

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"
	"gocloud.dev/blob"
	_ "gocloud.dev/blob/s3blob" // s3:// URLs
	"gocloud.dev/gcerrors"

	"github.com/plume-forecast/plume/data"
)

var userInfo = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([^/@]*|[^/:]*:[^@]*)@`) })

// OpenBucket opens the bucket of a URL such as s3://bucket/key?region=eu-west-1,
// and returns the key within it. The key is taken as written, as AWS's tools take it.
func OpenBucket(ctx context.Context, url string) (bucket *blob.Bucket, key string, err error) {
	rest, ok := strings.CutPrefix(url, "s3://")
	if !ok {
		return nil, "", data.Invalidf("%s: only s3:// URLs are supported; use a file on disk, or - for standard input", Name(url))
	}
	rest, query, _ := strings.Cut(rest, "?")
	if userInfo().MatchString(rest) {
		return nil, "", data.Invalidf("%s: keys do not go in the URL; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY", Name(url))
	}
	name, key, _ := strings.Cut(rest, "/")
	bucket, err = blob.OpenBucket(ctx, "s3://"+name+"?"+query)
	if err != nil {
		problem := strings.ReplaceAll(err.Error(), "?"+query, "")
		return nil, "", data.Invalidf("%s: %s", Name(url), problem)
	}
	// The SDK would print a line for each download that has no checksum, and the URL has no setting for it.
	if client := new(s3.Client); bucket.As(&client) {
		*client = *s3.New(client.Options(), func(o *s3.Options) { o.Logger = logging.Nop{} })
	}
	return bucket, key, nil
}

func locateObject(ctx context.Context, url string) (*blob.Bucket, string, error) {
	bucket, key, err := OpenBucket(ctx, url)
	if err == nil && (key == "" || strings.HasSuffix(key, "/")) {
		bucket.Close()
		return nil, "", data.Invalidf("%s names no object; write it like s3://bucket/sales.csv", Name(url))
	}
	return bucket, key, err
}

type objectReader struct {
	*blob.Reader
	bucket *blob.Bucket
}

func (r objectReader) Close() error {
	defer r.bucket.Close()
	return r.Reader.Close()
}

func openObject(ctx context.Context, url string) (io.ReadCloser, error) {
	bucket, key, err := locateObject(ctx, url)
	if err != nil {
		return nil, err
	}
	reader, err := bucket.NewReader(ctx, key, nil)
	if err == nil {
		return objectReader{reader, bucket}, nil
	}
	bucket.Close()
	if gcerrors.Code(err) == gcerrors.NotFound {
		return nil, data.Invalidf("cannot read %s: no such object", Name(url))
	}
	return nil, fmt.Errorf("cannot read %s: %w", Name(url), err)
}

func writeObject(ctx context.Context, url string, write func(io.Writer) error) error {
	bucket, key, err := locateObject(ctx, url)
	if err != nil {
		return err
	}
	defer bucket.Close()
	ctx, abort := context.WithCancel(ctx)
	defer abort()
	writer, err := bucket.NewWriter(ctx, key, nil)
	if err != nil {
		return err
	}
	if err := Stream(ctx, writer, write); err != nil {
		abort() // Close then discards the upload instead of completing it
		writer.Close()
		return err
	}
	return writer.Close()
}

// checkObject finds a missing bucket, an unreachable server or absent keys. A
// refusal proves nothing: a policy may allow writes and forbid listing.
func checkObject(ctx context.Context, url string) error {
	bucket, _, err := locateObject(ctx, url)
	if err != nil {
		return err
	}
	defer bucket.Close()
	exists, err := bucket.IsAccessible(ctx)
	switch {
	case err != nil && !strings.Contains(err.Error(), "AccessDenied"):
		return fmt.Errorf("cannot write %s: %w", Name(url), err)
	case err == nil && !exists:
		return data.Invalidf("cannot write %s: no such bucket", Name(url))
	}
	return nil
}
