package server

import (
	"context"
	"errors"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/plume-forecast/plume/data"
)

// TokenVariable is the environment variable that holds the bearer token.
const TokenVariable = "PLUME_TOKEN"

// Address returns where to listen for the value of --listen. Without a token it refuses
// any address that another machine could reach.
func Address(listen, token string) (string, error) {
	host, port, err := net.SplitHostPort(listen)
	if _, badPort := strconv.ParseUint(port, 10, 16); err != nil || badPort != nil {
		return "", data.Invalidf("--listen %s: write a host and a port, such as 127.0.0.1:8080", listen)
	}
	if token == "" && !isLoopback(host) {
		return "", data.Invalidf("--listen %s would let other machines in; set %s to a secret that clients must send, or listen on 127.0.0.1:%s", listen, TokenVariable, port)
	}
	if strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	return net.JoinHostPort(host, port), nil
}

// Serve answers on the listener until ctx ends, and then lets the requests in hand finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	defer s.holdBallast()()
	server := &http.Server{
		Handler: s, MaxHeaderBytes: maxHeaderBytes,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: s.Timeout, IdleTimeout: time.Minute,
	}
	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(listener) }()
	select {
	case err := <-stopped:
		return err
	case <-ctx.Done():
	}
	s.Console.Notef("stopping; requests still to finish: %d", len(s.admitted))
	patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.Timeout+sendTimeout)
	defer cancel()
	return errors.Join(server.Shutdown(patience), server.Close())
}
