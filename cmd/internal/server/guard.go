package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"strings"
)

// guard refuses a request that a page on another site could have made, or that lacks the token.
func (s *Server) guard(rt route, w http.ResponseWriter, r *http.Request) error {
	// A page whose name has been rebound to this machine is of the same origin as the server,
	// but its requests still carry that name. With a token, any name will do: the page lacks it.
	if s.Token == "" && !isLoopback((&url.URL{Host: r.Host}).Hostname()) {
		return refuse(http.StatusForbidden, "the server answers only to localhost and loopback addresses; set %s to use another name", TokenVariable)
	}
	if s.origins.Check(r) != nil {
		return refuse(http.StatusForbidden, "a page on another site cannot use this server")
	}
	if s.Token != "" && !rt.public && !bears(r, s.Token) {
		w.Header().Set("WWW-Authenticate", "Bearer")
		return refuse(http.StatusUnauthorized, "send the server's %s in the header Authorization: Bearer TOKEN", TokenVariable)
	}
	return nil
}

// isLoopback looks no name up, since whoever owns a name chooses the answer.
func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

func bears(r *http.Request, token string) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	got, want := sha256.Sum256([]byte(strings.TrimSpace(given))), sha256.Sum256([]byte(token))
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(got[:], want[:]) == 1
}
