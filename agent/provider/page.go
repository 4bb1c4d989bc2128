package provider

import (
	"regexp"
	"strings"
	"sync"

	"golang.org/x/net/html"

	"agentd/internal/text"
)

// pageStart matches where markup begins: a whole body that is some, or a page inside an error's words.
var pageStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^[\s\x{FEFF}]*<(?:[!?]|(?:head|body|title|meta|script|style|div|center|pre|h1|h2|p|br|b)\b)|<!doctype html|<html`)
})

// withoutMarkup replaces a web page in what a server said with the start of its words. Proxies,
// and addresses that are no model's, answer with those.
func (c *Client) withoutMarkup(said string) string {
	const most = 200
	at := pageStart().FindStringIndex(said)
	if at == nil {
		return said
	}
	described := "a web page"
	if words := text.Brief(Redact(wordsOfPage(said[at[0]:]), c.key), most); words != "" {
		described += ` that says "` + words + `"`
	}
	return said[:at[0]] + described
}

// wordsOfPage returns a page's title and what a browser would show, on one line.
func wordsOfPage(page string) string {
	var title, body []string
	tokens := html.NewTokenizer(strings.NewReader(page))
	element := "" // that the last tag opened
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		token := tokens.Token()
		switch {
		case kind == html.StartTagToken:
			element = token.Data
		case kind != html.TextToken:
			element = ""
		case element == "title":
			title = strings.Fields(token.Data)
		case !unseenElements[element]:
			body = append(body, strings.Fields(token.Data)...)
		}
	}
	heading := strings.Join(title, " ")
	words := strings.Join(body, " ")
	if strings.Contains(words, heading) {
		return words
	}
	return text.Join(": ", heading, words)
}

// unseenElements hold code, or markup that the tokenizer leaves as it is.
var unseenElements = map[string]bool{"script": true, "style": true, "noscript": true, "iframe": true, "noframes": true, "textarea": true}
