package files

import (
	"context"

	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
	"gocloud.dev/gcerrors"
)

// OpenFolder opens a folder that exists as a bucket.
func OpenFolder(path string) (*blob.Bucket, error) {
	// By default fileblob writes a second file beside each, and renames from
	// the temporary folder, which fails across file systems.
	return fileblob.OpenBucket(path, &fileblob.Options{NoTempDir: true, Metadata: fileblob.MetadataDontWrite})
}

// Opaque returns the options that write plain bytes. Without a content type, the
// library would hold bytes back to guess one.
func Opaque() *blob.WriterOptions {
	return &blob.WriterOptions{ContentType: "application/octet-stream"}
}

// Keys lists a bucket's objects. Nil options list them all.
func Keys(ctx context.Context, bucket *blob.Bucket, opts *blob.ListOptions) (keys []string, err error) {
	objects, failure := bucket.List(opts).All(ctx)
	for object := range objects {
		keys = append(keys, object.Key)
	}
	return keys, failure()
}

// Delete removes an object, which may be gone already.
func Delete(ctx context.Context, bucket *blob.Bucket, key string) error {
	if err := bucket.Delete(ctx, key); gcerrors.Code(err) != gcerrors.NotFound {
		return err
	}
	return nil
}
