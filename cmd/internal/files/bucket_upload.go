package files

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/feature/s3/transfermanager"
	"github.com/aws/aws-sdk-go-v2/feature/s3/transfermanager/types"

	"github.com/plume-forecast/plume/data"
)

// Write implements [Objects].
func (b *Bucket) Write(ctx context.Context, key string, content []byte) error {
	return b.upload(ctx, key, nil, Bytes(content))
}

// WriteIf replaces the object that has a tag, or with "" creates one. If it finds another, it fails with [ErrChanged].
func (b *Bucket) WriteIf(ctx context.Context, key, tag string, content []byte) error {
	return b.upload(ctx, key, &tag, Bytes(content))
}

// upload writes an object, on condition of a tag unless that is nil. S3 refuses with 412 if the condition
// fails, and with 404 if the object is gone. Its 409 only says that another write is under way, which may fail.
func (b *Bucket) upload(ctx context.Context, key string, tag *string, write func(io.Writer) error) error {
	for attempt := 1; ; attempt++ {
		err := b.uploadOnce(ctx, key, tag, write)
		switch status := statusOf(err); {
		case status == http.StatusPreconditionFailed, status == http.StatusNotFound && aws.ToString(tag) != "":
			return ErrChanged
		case status == http.StatusNotFound && strings.Contains(err.Error(), "NoSuchBucket"):
			return data.Invalidf("no such bucket")
		case status != http.StatusConflict || attempt == mostConflicts:
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(10 * time.Millisecond << attempt):
		}
	}
}

func (b *Bucket) uploadOnce(ctx context.Context, key string, tag *string, write func(io.Writer) error) error {
	input := &transfermanager.UploadObjectInput{
		Bucket: &b.name, Key: new(b.prefix + key), ServerSideEncryption: types.ServerSideEncryption(b.settings.encryption),
	}
	if b.settings.kmsKey != "" {
		input.SSEKMSKeyID = &b.settings.kmsKey
	}
	if input.IfMatch = tag; tag != nil && *tag == "" {
		input.IfMatch, input.IfNoneMatch = nil, new("*")
	}
	reader, writer := io.Pipe()
	defer context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })()
	sent := make(chan error, 1)
	done := beginUpload()
	go func() {
		defer done()
		err := b.send(ctx, input, reader)
		reader.CloseWithError(err)
		sent <- err
	}()
	err := Stream(ctx, writer, write)
	writer.CloseWithError(err)
	if failure := <-sent; err == nil {
		return failure
	} else if ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// send uploads a body, in parts if it is long. Should it fail, it has the server discard them.
func (b *Bucket) send(ctx context.Context, input *transfermanager.UploadObjectInput, body io.Reader) error {
	const sniffed = 512
	buffered := bufio.NewReaderSize(body, sniffed)
	start, err := buffered.Peek(sniffed)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	input.Body, input.ContentType = buffered, new(http.DetectContentType(start))
	_, err = transfermanager.New(b.client, func(o *transfermanager.Options) {
		o.FailTimeout, o.RequestChecksumCalculation = abortWait, b.client.Options().RequestChecksumCalculation
	}).UploadObject(ctx, input)
	return err
}
