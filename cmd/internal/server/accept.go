package server

import (
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/plume-forecast/plume/data"
)

// An answerType is a form in which the server answers.
type answerType struct {
	mediaType string
	format    data.Format // of a table
	aliases   []string    // in an Accept header
}

var (
	jsonAnswer = answerType{jsonType, data.JSON, nil}
	tableTypes = []answerType{
		{"text/csv", data.CSV, []string{plainText}}, jsonAnswer,
		{"application/vnd.apache.parquet", data.Parquet, []string{"application/parquet", "application/x-parquet"}},
	}
	tableAndPageTypes = append(slices.Clip(tableTypes), answerType{mediaType: htmlType}, answerType{mediaType: eventsType})
)

// A wish is one entry of an Accept header.
type wish struct {
	name    string
	quality float64
}

// negotiate returns the offer that the Accept headers like best. Of equals it takes the first that is named in full.
func negotiate(accept []string, offers []answerType) (answerType, error) {
	header := strings.Join(accept, ",")
	if strings.TrimSpace(header) == "" {
		return offers[0], nil
	}
	var wishes []wish
	for entry := range strings.SplitSeq(header, ",") {
		name, params, _ := mime.ParseMediaType(entry) // what cannot be read matches nothing
		quality, err := strconv.ParseFloat(params["q"], 64)
		if err != nil {
			quality = 1
		}
		wishes = append(wishes, wish{name, quality})
	}
	// Java's clients, for one, put text/html before */* unasked. They still want a table.
	takesAnything := slices.ContainsFunc(wishes, func(w wish) bool { return w.name == "*/*" && w.quality > 0 })
	var best answerType
	var bestRank float64
	var names []string
	for _, offer := range offers {
		if rank := offer.rank(wishes); rank > bestRank && (offer.mediaType != htmlType || !takesAnything) {
			best, bestRank = offer, rank
		}
		names = append(names, offer.mediaType)
	}
	if bestRank == 0 {
		return best, refuse(http.StatusNotAcceptable, "set Accept to one of %s", strings.Join(names, ", "))
	}
	return best, nil
}

// rank returns the quality of the most specific wish that matches, so that q=0 holds against a
// wildcard. Qualities have three decimals, and it settles ties in the later ones.
func (t answerType) rank(wishes []wish) float64 {
	kind, _, _ := strings.Cut(t.mediaType, "/")
	names := slices.Concat([]string{t.mediaType}, t.aliases, []string{kind + "/*", "*/*"})
	for _, name := range names {
		i := slices.IndexFunc(wishes, func(w wish) bool { return w.name == name })
		switch wildcard := strings.Contains(name, "*"); {
		case i < 0:
		case wildcard && t.mediaType == eventsType:
			return 0
		case wildcard:
			return wishes[i].quality * (1 - 1e-4)
		default:
			return wishes[i].quality * (1 - 1e-9*float64(i))
		}
	}
	return 0
}
