// Package draft owns the slips by which a model's text would damage a file: a placeholder for
// lines that it has left out, and the line numbers that it was shown. Honest text can look like
// either, so each is judged by what is in the file now. It does no I/O.
package draft

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"agentd/internal/text"
)

// A likeness says how much a line looks like a placeholder.
type likeness int

const (
	unlike   likeness = iota
	possible          // as in "// ...", which people write too
	plain             // as in "// ... rest of the file unchanged"
)

// Placeholder returns a line of after that stands for lines of before which after lacks, and the
// number of those. If there is none, it returns "". A line that takes nothing's place is only text.
func Placeholder(name, before, after string) (line string, lost int) {
	if before == "" {
		return "", 0
	}
	suspects := suspectsIn(name, before, after)
	if len(suspects) == 0 {
		return "", 0
	}
	had := substance(before, suspects)
	for _, edit := range text.LineEdits(had, substance(after, suspects)) {
		removed := strings.Count(had[edit.Start:edit.End], "\n")
		added := strings.Split(strings.TrimSuffix(edit.New, "\n"), "\n")
		for _, line := range added {
			if standsFor(suspects[line], removed, len(added)-1) {
				return line, removed
			}
		}
	}
	return "", 0
}

// standsFor reports whether a line stands for others, given how many went and came with it.
func standsFor(l likeness, removed, added int) bool {
	switch l {
	case plain:
		return removed > added || removed >= 4
	case possible:
		return removed-added >= 3
	}
	return false
}

// suspectsIn returns the lines of after that look like placeholders, trimmed, unless before has as many of them.
func suspectsIn(name, before, after string) map[string]likeness {
	had := map[string]int{}
	for _, line := range text.Lines(before) {
		had[strings.TrimSpace(line)]++
	}
	extension := strings.ToLower(path.Ext(name))
	isPython := extension == ".py" || extension == ".pyi" || extension == ".ipynb"
	inExample := false
	suspects := map[string]likeness{}
	for _, whole := range text.Lines(after) {
		line := strings.TrimSpace(whole)
		if strings.HasPrefix(line, "```") && isMarkdown(name) {
			inExample = !inExample
		}
		had[line]--
		isEmptyBody := isPython && line == "..." && !strings.HasPrefix(whole, line)
		if had[line] >= 0 || inExample || isEmptyBody {
			continue
		}
		if l := likenessOf(line); l != unlike {
			suspects[line] = l
		}
	}
	return suspects
}

func isMarkdown(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return extension == ".md" || extension == ".mdx"
}

// substance returns the lines that say something, trimmed. Empty lines and closing brackets match
// anywhere, and would cut one gap into many.
func substance(content string, suspects map[string]likeness) string {
	var b strings.Builder
	for _, line := range text.Lines(content) {
		line = strings.TrimSpace(line)
		if suspects[line] != unlike || strings.ContainsFunc(line, unicode.IsLetter) || strings.ContainsFunc(line, unicode.IsDigit) {
			b.WriteString(line + "\n")
		}
	}
	return b.String()
}

// The patterns are for a line in lower case. Those of phrases are for its words alone.
type patterns struct{ readersMark, trailingComment, phrase, hint *regexp.Regexp }

var known = sync.OnceValue(func() patterns {
	const (
		which = `(rest of|remainder of|remaining|existing|previous|original|other|all other|everything else|unchanged|same)`
		parts = `(file|code|content|implementation|function|method|class|module|component|import|line|logic|body|test|test case|case|section|config|configuration|setting|style|field|propert(y|ie)|route|handler|helper|script|document|text|entr(y|ie)|definition|dependenc(y|ie))e?s?`
		stay  = `(is |are |remains? |stays? |kept |left |goes |go )?(unchanged|the same|same|as before|as is|as above|intact|omitted|here|continues?|follows?|remains?)( (here|below|above|as before|for brevity))?`
		some  = `( \w+){0,3}`
	)
	phrases := []string{
		`(keep )?(the )?rest( of` + some + ` ` + parts + `)?( ` + stay + `)?`,
		`(keep )?(the )?` + which + `( the)? ` + parts + `( ` + stay + `)?`,
		`(keep )?(the )?` + which + some + ` ` + parts + ` ` + stay,
		`((everything else|` + parts + `)( above| below)? )?(is |are |remains? |stays? )?(unchanged|the same|same as before|same as above|as before)`,
		`no (other |further )?changes( needed)?( here| below| above| to the rest.*)?`,
		`.{0,40}(omitted|truncated|skipped|removed) for brevity`,
		`.{0,12}(其余|其他|其它|原有|现有).{0,12}(不变|省略)|(以下|以上)?省略|.{0,12}変更なし`,
	}
	return patterns{
		readersMark:     regexp.MustCompile(`^\[lines \d+-\d+ of \d+\. for more|\[the line has \d+ bytes and was cut`),
		trailingComment: regexp.MustCompile(`^[^"'` + "`" + `]*?\s(?://|#|/\*)(.*)$`),
		phrase:          regexp.MustCompile(`^(` + strings.Join(phrases, "|") + `)$`),
		hint:            regexp.MustCompile(`\b(` + which + `|omitted|as before|and so on)\b`),
	}
})

var commentMarks = []string{"//", "#", "/*", "{/*", "<!--", "--", ";", "%", "(", "[", "<", "*"}

// likenessOf judges a trimmed line by itself.
func likenessOf(line string) likeness {
	const longest = 160
	line = strings.ReplaceAll(strings.ToLower(line), "…", "...")
	if known().readersMark.MatchString(line) {
		return plain
	}
	if len(line) > longest {
		return unlike
	}
	isComment := slices.ContainsFunc(commentMarks, func(mark string) bool { return strings.HasPrefix(line, mark) })
	said := strings.Trim(strings.Replace(line, `"...":`, "...", 1), " \t/#*{}<>!-;%()[]\",")
	words := wordsOf(said)
	leadsWithDots := said == "..." || strings.HasPrefix(said, "... ") || isComment && strings.HasPrefix(said, "...") && strings.Contains(words, " ")
	hasDots := leadsWithDots || strings.HasSuffix(said, "...")
	isPhrase := known().phrase.MatchString(words)
	switch {
	case strings.Contains(words, " ") && isPhrase && hasDots, leadsWithDots && known().hint.MatchString(words):
		return plain
	case isPhrase && isComment && saysItStays(words):
		return plain
	case isPhrase && isComment && hasDots, leadsWithDots:
		return possible
	}
	comment := known().trailingComment.FindStringSubmatch(line)
	if comment == nil {
		return unlike
	}
	isStub := strings.HasPrefix(line, "pass ") && known().phrase.MatchString(wordsOf(comment[1]))
	if isStub || likenessOf("# "+comment[1]) == plain {
		return possible
	}
	return unlike
}

// saysItStays tells "other methods unchanged" from "other methods", which is an honest heading.
func saysItStays(words string) bool {
	return text.Mentions(words, "rest of", "unchanged", "same", " as ", "as before", "omitted", "brevity", "keep", "intact", " here", "remain ", "remains", "no changes", "不变", "省略", "変更なし")
}

func wordsOf(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), " ")
}
