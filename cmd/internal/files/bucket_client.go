package files

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"
)

// longestSilence is how long a request may go without a byte in either direction.
const longestSilence = 30 * time.Second

// bucketSettings are the parameters of an s3:// URL.
type bucketSettings struct {
	region, endpoint, profile            string
	encryption, kmsKey                   string
	requestChecksums, responseChecksums  string
	pathStyle, noHTTPS, anonymous        bool
	dualStack, fips, transferAccelerated bool
	silence                              time.Duration
}

func parseBucketSettings(query string) (bucketSettings, error) {
	s := bucketSettings{silence: longestSilence}
	texts := map[string]*string{
		"region": &s.region, "endpoint": &s.endpoint, "profile": &s.profile, "ssetype": &s.encryption, "kmskeyid": &s.kmsKey,
		"request_checksum_calculation": &s.requestChecksums, "response_checksum_validation": &s.responseChecksums,
	}
	switches := map[string]*bool{
		"use_path_style": &s.pathStyle, "s3ForcePathStyle": &s.pathStyle, "hostname_immutable": &s.pathStyle, "disable_https": &s.noHTTPS,
		"anonymous": &s.anonymous, "dualstack": &s.dualStack, "fips": &s.fips, "accelerate": &s.transferAccelerated,
	}
	values, err := url.ParseQuery(query)
	if err != nil {
		return s, err
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		switch value := values.Get(name); {
		case texts[name] != nil:
			*texts[name] = value
		case switches[name] != nil:
			on, err := strconv.ParseBool(value)
			if err != nil {
				return s, fmt.Errorf("%s must be true or false", name)
			}
			*switches[name] = *switches[name] || on
		case name == "timeout":
			if s.silence, err = time.ParseDuration(value); err != nil || s.silence <= 0 {
				return s, errors.New("timeout must be a duration, such as 90s")
			}
		default:
			return s, fmt.Errorf("unknown parameter %q; the usual ones are region, endpoint, use_path_style and profile", name)
		}
	}
	for _, when := range []string{s.requestChecksums, s.responseChecksums} {
		if !slices.Contains([]string{"", "when_supported", "when_required"}, strings.ToLower(when)) {
			return s, errors.New("checksums are when_supported or when_required")
		}
	}
	if s.encryption = strings.ToLower(s.encryption); s.encryption == "aes256" {
		s.encryption = "AES256"
	}
	return s, nil
}

// connect takes from AWS's usual variables and files whatever the settings leave open.
func (s bucketSettings) connect(ctx context.Context) (*s3.Client, error) {
	loaded, err := config.LoadDefaultConfig(ctx, func(o *config.LoadOptions) error {
		o.Region, o.SharedConfigProfile, o.Logger = s.region, s.profile, logging.Nop{}
		o.HTTPClient = awshttp.NewBuildableClient().WithReadTimeout(s.silence) // for whoever gives the keys
		o.Retryer = func() aws.Retryer {
			return retry.NewStandard(func(o *retry.StandardOptions) { o.RateLimiter = ratelimit.None })
		}
		if s.anonymous {
			o.Credentials = aws.AnonymousCredentials{}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s3.NewFromConfig(loaded, s.apply), nil
}

func (s bucketSettings) apply(o *s3.Options) {
	o.UsePathStyle, o.UseAccelerate, o.EndpointOptions.DisableHTTPS = s.pathStyle, s.transferAccelerated, s.noHTTPS
	if s.endpoint != "" {
		o.BaseEndpoint = &s.endpoint
	}
	if s.dualStack {
		o.EndpointOptions.UseDualStackEndpoint = aws.DualStackEndpointStateEnabled
	}
	if s.fips {
		o.EndpointOptions.UseFIPSEndpoint = aws.FIPSEndpointStateEnabled
	}
	if strings.EqualFold(s.requestChecksums, "when_required") {
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
	}
	if strings.EqualFold(s.responseChecksums, "when_required") {
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
	}
	// The SDK's own timeout counts only the bytes received, and so would end a slow upload.
	if client, ok := o.HTTPClient.(*awshttp.BuildableClient); ok {
		o.HTTPClient = client.WithReadTimeout(0).WithTransportOptions(func(t *http.Transport) {
			dial := t.DialContext
			t.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
				conn, err := dial(ctx, network, address)
				if err != nil {
					return nil, err
				}
				return impatientConn{conn, s.silence}, nil
			}
		}).Freeze()
	}
}

// An impatientConn fails once nothing has been sent or received for a while.
type impatientConn struct {
	net.Conn
	silence time.Duration
}

func (c impatientConn) Read(p []byte) (int, error)  { return c.transfer(c.Conn.Read, p) }
func (c impatientConn) Write(p []byte) (int, error) { return c.transfer(c.Conn.Write, p) }

func (c impatientConn) transfer(do func([]byte) (int, error), p []byte) (int, error) {
	if err := c.SetDeadline(time.Now().Add(c.silence)); err != nil {
		return 0, err
	}
	return do(p)
}
