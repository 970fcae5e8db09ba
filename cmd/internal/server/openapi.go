package server

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/plume-forecast/plume/cmd/internal/job"
)

// The parts of OpenAPI 3.0 that the document uses.
type (
	document struct {
		OpenAPI string `json:"openapi"`
		Info    struct {
			Title   string `json:"title"`
			Version string `json:"version"`
		} `json:"info"`
		Paths      map[string]map[string]operation `json:"paths"`
		Components struct {
			Schemas         map[string]schema         `json:"schemas"`
			SecuritySchemes map[string]securityScheme `json:"securitySchemes"`
		} `json:"components"`
	}
	securityScheme struct {
		Type   string `json:"type"`
		Scheme string `json:"scheme"`
	}
	operation struct {
		ID          string                `json:"operationId"`
		Summary     string                `json:"summary"`
		Parameters  []parameter           `json:"parameters,omitempty"`
		RequestBody *body                 `json:"requestBody,omitempty"`
		Responses   map[string]body       `json:"responses"`
		Security    []map[string][]string `json:"security,omitempty"`
	}
	parameter struct {
		Name        string `json:"name,omitempty"`
		In          string `json:"in,omitempty"`
		Description string `json:"description"`
		Required    bool   `json:"required,omitempty"`
		Schema      schema `json:"schema"`
	}
	body struct {
		Description string               `json:"description"`
		Required    bool                 `json:"required,omitempty"`
		Headers     map[string]parameter `json:"headers,omitempty"`
		Content     map[string]content   `json:"content"`
	}
	content struct {
		Schema schema `json:"schema"`
	}
	schema struct {
		Ref        string            `json:"$ref,omitempty"`
		Type       string            `json:"type,omitempty"`
		Format     string            `json:"format,omitempty"`
		Enum       []string          `json:"enum,omitempty"`
		Items      *schema           `json:"items,omitempty"`
		Properties map[string]schema `json:"properties,omitempty"`
	}
)

var (
	textSchema = schema{Type: "string"}
	fileSchema = schema{Type: "string", Format: "binary"}
)

// commandRefusals are the statuses with which a command's route may refuse.
var commandRefusals = map[int]string{
	http.StatusBadRequest:            "Bad data, or a bad parameter. The detail is the command line's message.",
	http.StatusNotAcceptable:         "Accept names no format that the route gives.",
	http.StatusRequestEntityTooLarge: "The body, what it unpacks to, or the work asked for is past a limit.",
	http.StatusUnsupportedMediaType:  "The body is a multipart form.",
	http.StatusUnprocessableEntity:   "The job failed on these data and settings, as when training diverges.",
	http.StatusTooManyRequests:       "The server has its limit of requests in hand.",
	http.StatusServiceUnavailable:    "The request ran out of time.",
}

func (s *Server) writeOpenAPI(w http.ResponseWriter, _ *http.Request) error {
	d := document{OpenAPI: "3.0.3", Paths: map[string]map[string]operation{}}
	d.Info.Title, d.Info.Version = "plume", job.Version()
	d.Components.SecuritySchemes = map[string]securityScheme{"token": {Type: "http", Scheme: "bearer"}}
	d.Components.Schemas = map[string]schema{
		"Problem": {Type: "object", Properties: map[string]schema{"title": textSchema, "status": {Type: "integer"}, "detail": textSchema, "question": {Type: "object"}}},
	}
	for _, rt := range s.routes() {
		d.Paths[rt.path] = map[string]operation{strings.ToLower(rt.method): s.operationOf(rt)}
	}
	text, err := json.MarshalIndent(d, "", "  ")
	if err == nil {
		send(w, http.StatusOK, jsonType, append(text, '\n'))
	}
	return err
}

func (s *Server) operationOf(rt route) operation {
	op := operation{ID: rt.name, Summary: rt.summary, Responses: map[string]body{}}
	op.refuses(http.StatusForbidden, "The request came from a page on another site or, without a token, by a name other than localhost.")
	if s.Token != "" && !rt.public {
		op.Security = []map[string][]string{{"token": {}}}
		op.refuses(http.StatusUnauthorized, "The token is missing or wrong.")
	}
	if rt.command == nil {
		op.Responses["200"] = body{Description: "The answer.", Content: map[string]content{rt.mediaType: {}}}
		return op
	}
	if rt.withModel {
		op.Parameters = []parameter{{Name: "name", In: "path", Required: true, Description: "the model's file name, without its extension", Schema: schema{Type: "string", Enum: s.ModelNames()}}}
		op.refuses(http.StatusNotFound, "No model of this name was named at the start.")
	}
	cmd := rt.command()
	for _, flag := range parameters(cmd) {
		if !flag.Hidden {
			_, usage := pflag.UnquoteUsage(flag)
			op.Parameters = append(op.Parameters, parameter{Name: flag.Name, In: "query", Description: usage, Schema: schemaOf(flag)})
		}
	}
	for status, meaning := range commandRefusals {
		op.refuses(status, meaning)
	}
	op.Summary, op.Responses["200"] = cmd.Short, answerBody(rt.answers)
	op.RequestBody = &body{
		Description: "Any data file that the commands read. Its format is told from its bytes.", Required: true,
		Content: map[string]content{"application/octet-stream": {fileSchema}},
	}
	return op
}

func (op operation) refuses(status int, meaning string) {
	op.Responses[strconv.Itoa(status)] = body{Description: meaning, Content: map[string]content{problemType: {schema{Ref: "#/components/schemas/Problem"}}}}
}

func answerBody(types []answerType) body {
	b := body{Description: "The command's table or page. A stream of events has its progress, and then both as files.", Content: map[string]content{}, Headers: map[string]parameter{
		noteHeader: {Description: "One for each line of the command's notes. What is not ASCII is percent-encoded.", Schema: textSchema},
	}}
	for _, t := range types {
		b.Content[t.mediaType] = content{fileSchema}
	}
	if b.Content[jsonType] = (content{schema{Type: "object"}}); len(types) > 1 {
		b.Content[jsonType] = content{schema{Type: "array", Items: &schema{Type: "object"}}}
	}
	return b
}

func schemaOf(flag *pflag.Flag) schema {
	if _, repeats := flag.Value.(pflag.SliceValue); repeats {
		return schema{Type: "array", Items: &textSchema}
	}
	switch flag.Value.Type() {
	case "bool":
		return schema{Type: "boolean"}
	case "int":
		return schema{Type: "integer"}
	case "float64":
		return schema{Type: "number"}
	}
	return textSchema
}
