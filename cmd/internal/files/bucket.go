package files

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/plume-forecast/plume/data"
)

const (
	// abortWait is how long the parts of a failed upload are given to be discarded.
	abortWait = 5 * time.Second
	// mostConflicts is how often a write is sent while the server is busy with another of its key.
	mostConflicts = 8
)

// ErrChanged says that a conditional write found another version than it expected.
var ErrChanged = errors.New("another writer came first")

var userInfo = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([^/@]*|[^/:]*:[^@]*)@`) })

// A Bucket holds the objects under a prefix in S3.
type Bucket struct {
	client       *s3.Client
	settings     bucketSettings
	name, prefix string
}

// OpenBucket opens a URL such as s3://bucket/prefix?region=eu-west-1.
func OpenBucket(ctx context.Context, url string) (*Bucket, error) {
	b, prefix, err := splitURL(ctx, url)
	if prefix = strings.TrimSuffix(prefix, "/"); prefix != "" {
		b.prefix = prefix + "/"
	}
	return b, err
}

// splitURL opens a URL's whole bucket, and returns the key as it is written, as AWS's tools take it.
func splitURL(ctx context.Context, url string) (b *Bucket, key string, err error) {
	rest, ok := strings.CutPrefix(url, "s3://")
	if IsDatabase(url) {
		return nil, "", data.Invalidf("%s is a database, which holds only the data and tables of results; name a file or an s3:// URL", Name(url))
	} else if !ok {
		return nil, "", data.Invalidf("%s: only s3:// and postgres:// URLs are supported; use a file on disk, or - for standard input", Name(url))
	}
	rest, query, _ := strings.Cut(rest, "?")
	if userInfo().MatchString(rest) {
		return nil, "", data.Invalidf("%s: keys do not go in the URL; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY", Name(url))
	}
	b = new(Bucket)
	if b.name, key, _ = strings.Cut(rest, "/"); b.name == "" {
		return nil, "", data.Invalidf("%s names no bucket; write it like s3://bucket/sales.csv", Name(url))
	}
	if b.settings, err = parseBucketSettings(query); err == nil {
		b.client, err = b.settings.connect(ctx)
	}
	if err != nil {
		return nil, "", data.Invalidf("%s: %w", Name(url), err)
	}
	return b, key, nil
}

// A Version is an object as it was read. The zero value is one that was absent.
type Version struct {
	Content string
	Tag     string
}

func (b *Bucket) get(ctx context.Context, key string) (*s3.GetObjectOutput, error) {
	request := s3.GetObjectInput{Bucket: &b.name, Key: new(b.prefix + key)}
	object, err := b.client.GetObject(ctx, &request)
	if statusOf(err) == http.StatusNotFound {
		return nil, fs.ErrNotExist
	} else if err != nil {
		return nil, err
	}
	request.IfMatch = object.ETag
	object.Body = &body{ReadCloser: object.Body, ctx: ctx, client: b.client, request: request, size: cmp.Or(aws.ToInt64(object.ContentLength), -1)}
	return object, nil
}

// Read implements [Objects].
func (b *Bucket) Read(ctx context.Context, key string) ([]byte, error) {
	content, _, err := b.read(ctx, key)
	return content, err
}

func (b *Bucket) read(ctx context.Context, key string) (content []byte, tag string, err error) {
	object, err := b.get(ctx, key)
	if err != nil {
		return nil, "", err
	}
	defer object.Body.Close()
	whole := bytes.NewBuffer(make([]byte, 0, max(aws.ToInt64(object.ContentLength), 0)+bytes.MinRead))
	_, err = whole.ReadFrom(object.Body)
	return whole.Bytes(), aws.ToString(object.ETag), err
}

// Version reads an object and its tag in one request, so that they agree.
func (b *Bucket) Version(ctx context.Context, key string) (Version, error) {
	content, tag, err := b.read(ctx, key)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Version{}, nil
	case err == nil && tag == "":
		return Version{}, errors.New("the server gives its objects no ETag")
	}
	return Version{string(content), tag}, err
}

// List implements [Objects].
func (b *Bucket) List(ctx context.Context, prefix string) (keys []string, err error) {
	pages := s3.NewListObjectsV2Paginator(b.client, &s3.ListObjectsV2Input{Bucket: &b.name, Prefix: new(b.prefix + prefix)})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		switch status := statusOf(err); {
		case status == http.StatusNotFound:
			return nil, data.Invalidf("no such bucket")
		case status == http.StatusForbidden:
			return nil, fmt.Errorf("listing, which needs the permission s3:ListBucket: %w", err)
		case err != nil:
			return nil, fmt.Errorf("listing: %w", err)
		}
		for _, object := range page.Contents {
			keys = append(keys, strings.TrimPrefix(aws.ToString(object.Key), b.prefix))
		}
	}
	return keys, nil
}

// Delete implements [Objects].
func (b *Bucket) Delete(ctx context.Context, key string) error {
	_, err := b.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &b.name, Key: new(b.prefix + key)})
	if statusOf(err) == http.StatusNotFound {
		return nil
	}
	return err
}

// statusOf returns the HTTP status behind an error, or 0.
func statusOf(err error) int {
	var response interface{ HTTPStatusCode() int }
	if errors.As(err, &response) {
		return response.HTTPStatusCode()
	}
	return 0
}
