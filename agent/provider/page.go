package provider

import (
	"html"
	"regexp"
	"strings"
	"sync"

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
	if words := text.Brief(c.withoutSecrets(wordsOfPage(said[at[0]:])), most); words != "" {
		described += ` that says "` + words + `"`
	}
	return said[:at[0]] + described
}

// These stand in for golang.org/x/net/html, whose tables are built at each start of the program,
// and so of every command's sandbox. A page may be cut short, so each part also ends with the text.
var (
	pageTitle = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?is)<title\b[^>]*>(.*?)(?:</title\s*>|$)`)
	})
	pageMarkup = sync.OnceValue(func() *regexp.Regexp {
		const comment = `<!--.*?(?:-->|$)`
		const tag = `<[a-z/!?](?:="[^"]*"|='[^']*'|[^>])*(?:>|$)`
		unseen := []string{comment}
		for _, element := range []string{"title", "script", "style", "noscript", "iframe", "noframes", "textarea"} {
			unseen = append(unseen, `<`+element+`\b.*?(?:</`+element+`\s*>|$)`)
		}
		return regexp.MustCompile(`(?is)` + strings.Join(append(unseen, tag), "|"))
	})
)

// wordsOfPage returns a page's title and what a browser would show, on one line.
func wordsOfPage(page string) string {
	heading := ""
	if title := pageTitle().FindStringSubmatch(page); title != nil {
		heading = plainWords(title[1])
	}
	words := plainWords(pageMarkup().ReplaceAllString(page, " "))
	if strings.Contains(words, heading) {
		return words
	}
	return text.Join(": ", heading, words)
}

func plainWords(escaped string) string {
	return strings.Join(strings.Fields(html.UnescapeString(escaped)), " ")
}
