package server

import (
	"bytes"
	_ "embed" // the page and its parts
	"html/template"
	"net/http"

	"github.com/plume-forecast/plume/cmd/internal/report"
)

var (
	//go:embed assets/drop.html
	dropTemplate string
	//go:embed assets/drop.css
	dropStyle string
	//go:embed assets/client.js
	clientScript string
	//go:embed assets/drop.js
	dropScript string
)

// writeDropPage answers with the page on which to drop a file. It holds no secret, so it needs no token.
func (s *Server) writeDropPage(w http.ResponseWriter, _ *http.Request) error {
	style, dom, reportSource := report.Assets()
	script := "\"use strict\";\n" + dom + clientScript + dropScript
	page, err := template.New("drop").Parse(dropTemplate)
	if err != nil {
		return err
	}
	var text bytes.Buffer
	if err := page.Execute(&text, struct {
		Style      template.CSS
		Script     template.JS
		NeedsToken bool
		MaxBody    int64
	}{template.CSS(style + dropStyle), template.JS(script), s.Token != "", s.MaxBody}); err != nil {
		return err
	}
	// A frame made from a blob inherits this policy, so it must allow the reports' script too.
	w.Header().Set("Content-Security-Policy", "default-src 'none'; connect-src 'self'; frame-src blob:; img-src data:; style-src 'unsafe-inline'; "+
		"base-uri 'none'; form-action 'none'; frame-ancestors 'self'; script-src "+report.ScriptSource(script)+" "+reportSource)
	send(w, http.StatusOK, htmlType, text.Bytes())
	return nil
}
