package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// A body is an object's content. Should it stall or be cut, the rest is asked for again:
// the SDK repeats a request only until the headers have come.
type body struct {
	io.ReadCloser
	ctx      context.Context
	client   *s3.Client
	request  s3.GetObjectInput // on condition of the version that was begun
	read     int64
	size     int64
	attempts int
	err      error
}

func (b *body) Read(p []byte) (n int, err error) {
	for n == 0 && b.err == nil && len(p) > 0 {
		n, b.err = b.ReadCloser.Read(p)
		b.read += int64(n)
		if b.err != nil && !errors.Is(b.err, io.EOF) {
			b.err = b.resume(b.err)
		}
	}
	return n, b.err
}

func (b *body) resume(cause error) error {
	// A whole body fails only by its checksum. The cause is not wrapped, lest its EOF pass for a damaged file.
	if b.attempts++; b.attempts == retry.DefaultMaxAttempts || b.read == b.size || b.request.IfMatch == nil || b.ctx.Err() != nil {
		return fmt.Errorf("the download broke off after %d bytes: %s", b.read, cause.Error())
	}
	b.request.Range = new(fmt.Sprintf("bytes=%d-", b.read))
	rest, err := b.client.GetObject(b.ctx, &b.request)
	if err == nil {
		b.Close()
		b.ReadCloser = rest.Body
	}
	switch status := statusOf(err); {
	case status == http.StatusPreconditionFailed, status == http.StatusNotFound, err == nil && aws.ToString(rest.ETag) != *b.request.IfMatch:
		return errors.New("the object changed while it was being read")
	case err == nil && rest.ContentRange == nil: // the server knows no ranges
		if _, err := io.CopyN(io.Discard, rest.Body, b.read); err != nil {
			return b.resume(err)
		}
	}
	return err
}
