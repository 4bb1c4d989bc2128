package web

import (
	"mime"
	"net/http"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"agentd/internal/fault"
	"agentd/internal/text"
)

// isMedia reports whether a Content-Type is surely no text, so that the body need not be read. Of any
// other the bytes decide, since servers give source files all sorts of types: video/mp2t to TypeScript.
func isMedia(contentType string) bool {
	kind, _, _ := mime.ParseMediaType(contentType)
	switch kind {
	case "image/svg+xml", "video/mp2t":
		return false
	case "application/pdf", "application/zip", "application/gzip":
		return true
	}
	family, _, _ := strings.Cut(kind, "/")
	return family == "image" || family == "audio" || family == "video" || family == "font"
}

func errBinary(what string) error {
	return fault.New(fault.Binary, "the content is not text, but %s. Look for a page about it, or save it with curl in bash", text.Brief(what, 80))
}

// decode returns a body as UTF-8.
func decode(body []byte, contentType string) (content string, isHTML bool, err error) {
	sniffed := http.DetectContentType(body)
	kind, _, _ := mime.ParseMediaType(contentType)
	isHTML = kind == "text/html" || kind == "application/xhtml+xml" || kind == "" && strings.HasPrefix(sniffed, "text/html")

	// Without a BOM or a header, the library goes by the first kilobyte alone.
	encoding, name, certain := charset.DetermineEncoding(body, contentType)
	if !certain && utf8.Valid(body) && name != "iso-2022-jp" {
		content = string(body)
	} else if content, err = encoding.NewDecoder().String(string(body)); err != nil {
		return "", false, err
	}
	// A server's word that it is text counts, unless the bytes rule that out. HTML may have a stray NUL.
	looksBinary := !strings.HasPrefix(sniffed, "text/") && !utf8.Valid(body)
	hasNUL := strings.ContainsRune(content, 0)
	if hasNUL && (looksBinary || !isHTML) || looksBinary && !strings.HasPrefix(kind, "text/") {
		return "", false, errBinary(sniffed)
	}
	return strings.TrimPrefix(content, "\uFEFF"), isHTML, nil
}
