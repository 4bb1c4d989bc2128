package custom

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// A Parameter is a named argument of a prompt.
type Parameter struct {
	Name     string `json:"name"`
	Required bool   `json:"required,omitempty"`
}

// Parameters are those of one prompt, in order.
type Parameters []Parameter

// Usage returns them as in "<ticket> [focus]".
func (ps Parameters) Usage() string {
	var words []string
	for _, p := range ps {
		if p.Required {
			words = append(words, "<"+p.Name+">")
		} else {
			words = append(words, "["+p.Name+"]")
		}
	}
	return strings.Join(words, " ")
}

// Bind shares out what the user typed. A word such as focus=speed goes to the parameter that it
// names, and the others go in order. The last parameter takes all that is left, as it was typed.
func (ps Parameters) Bind(typed string) (map[string]string, error) {
	values := map[string]string{}
	var unnamed []word
	for rest := strings.TrimSpace(typed); rest != ""; {
		var w word
		name, value, _ := strings.Cut(rest, "=")
		if name != rest && slices.ContainsFunc(ps, func(p Parameter) bool { return p.Name == name }) {
			w, rest = cutWord(value)
			values[name] = w.meant
			continue
		}
		w, rest = cutWord(rest)
		unnamed = append(unnamed, w)
	}
	open := slices.DeleteFunc(slices.Clone(ps), func(p Parameter) bool {
		_, named := values[p.Name]
		return named
	})
	if len(open) == 0 && len(unnamed) > 0 {
		return nil, fmt.Errorf("%q is left over. Put a value of several words in quotes", unnamed[0].meant)
	}
	for i, p := range open {
		switch {
		case i == len(open)-1 && len(unnamed) > len(open):
			values[p.Name] = asTyped(unnamed[i:])
		case i < len(unnamed):
			values[p.Name] = unnamed[i].meant
		case p.Required:
			return nil, fmt.Errorf("%s is missing", p.Name)
		}
	}
	return values, nil
}

type word struct {
	typed string // with the space after it
	meant string // without its quotes
}

// cutWord knows no escapes, and a quote only around a whole word, since the line is prose too.
func cutWord(line string) (w word, rest string) {
	end := strings.IndexFunc(line+" ", unicode.IsSpace)
	w.meant = line[:end]
	rest = line[end:]
	for _, quote := range []string{`"`, "'"} {
		inside, after, closed := strings.Cut(strings.TrimPrefix(line, quote), quote)
		endsWord := strings.IndexFunc(after+" ", unicode.IsSpace) == 0
		if strings.HasPrefix(line, quote) && closed && endsWord {
			w.meant = inside
			rest = after
		}
	}
	rest = strings.TrimLeftFunc(rest, unicode.IsSpace)
	w.typed = line[:len(line)-len(rest)]
	return w, rest
}

func asTyped(words []word) string {
	var b strings.Builder
	for _, w := range words {
		b.WriteString(w.typed)
	}
	return strings.TrimSpace(b.String())
}
