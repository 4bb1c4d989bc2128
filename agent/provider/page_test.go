package provider

import (
	"testing"

	"agentd/test/rig"
)

func TestOnlyThePagesWordsAreQuoted(t *testing.T) {
	for page, want := range map[string]string{
		"<!DOCTYPE html><title>Sign\nin</title><p>Q&amp;A<br>here":      "Sign in: Q&A here",
		"<title>502</title><h1>502 Bad Gateway</h1>":                    "502 Bad Gateway",
		"<SCRIPT>if (a<b) say('<p>no')</SCRIPT><style>p>a{}</style>yes": "yes",
		`<!-- <p>no --><a title="a > b" href='>'>yes</a> if 1 < 2`:      "yes if 1 < 2",
		"<p>cut short<script>var no":                                    "cut short",
		`<p>cut short<a href="no`:                                       "cut short",
	} {
		rig.Equal(t, wordsOfPage(page), want)
	}
}
