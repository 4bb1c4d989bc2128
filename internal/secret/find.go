package secret

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"agentd/internal/text"
)

var (
	privateKey = pattern(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(.*?)(?:-----END|$)`)
	keyLine    = pattern(`[A-Za-z0-9+/=]{20,}`)

	// An assignment of a shell, or in JSON, YAML, TOML or an INI file.
	assignment = pattern(`([A-Za-z_][\w.-]*)["']?[ \t]*(?:=|:[ \t]|":)[ \t]*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^\s{\[][^\n]*))`)
	// The forms of .netrc, .yarnrc and XML.
	wordPair = pattern(`(?m)(?:(?:^|\s)(password)\s+|(_auth\w*)"\s+"|<(password|passphrase)>)([^\s<"=:][^\s<"]*)`)
	// A line of .pgpass.
	lastField = pattern(`(?m)^(?:[^:\s]+:)(?:\d+|\*):(?:[^:\s]+:){2}(\S+)$`)
)

// ByShape returns the secrets that are unmistakable in any text: marked tokens and private
// keys. They all get one name.
func ByShape(name, content string) (found []Value) {
	// To look for a start is many times as fast as the expression.
	if text.Mentions(content, tokenStarts...) {
		for _, token := range markedToken().FindAllString(content, -1) {
			if strings.ContainsFunc(token[4:], unicode.IsDigit) { // which a name such as sk-fading-circle lacks
				found = append(found, Value{name, token})
			}
		}
	}
	if !strings.Contains(content, "PRIVATE KEY") {
		return found
	}
	// A key is hidden line by line, so that a part of it is too.
	for _, key := range privateKey().FindAllStringSubmatch(content, -1) {
		for _, line := range keyLine().FindAllString(strings.ReplaceAll(key[1], `\n`, "\n"), -1) {
			if strings.ContainsFunc(line, unicode.IsDigit) || len(line) >= 60 { // and is no name in the code that reads a key
				found = append(found, Value{name, line})
			}
		}
	}
	return found
}

// InText is like [ByShape], and adds the passwords in addresses.
func InText(name, content string) []Value {
	found := ByShape(name, content)
	add := func(value string) {
		if Hidable(value) {
			found = append(found, Value{name, value})
		}
	}
	if !strings.ContainsAny(content, "@=") && !strings.Contains(content, "://") {
		return found
	}
	for _, match := range userInAddress().FindAllStringSubmatch(content, -1) {
		user := match[2]
		password := match[3]
		if password != user {
			add(password)
		}
		if plain, err := url.PathUnescape(password); err == nil && plain != password {
			add(plain)
		}
		if isToken(user) {
			add(user)
		}
	}
	for _, match := range secretParameter().FindAllStringSubmatch(content, -1) {
		add(match[1] + match[2])
	}
	return found
}

// InSettings returns the secrets in a file of settings, most of whose values are none.
func InSettings(file, content string) []Value {
	var (
		found []Value
		names []string // of users and databases, which on a developer's machine are often their passwords too
	)
	eachAssignment(content, func(name, value string) {
		if describes(name) {
			names = append(names, value)
		}
		found = append(found, InText(name, value)...)
		if Named(name) && Hidable(value) {
			found = append(found, Value{name, value})
			found = append(found, inLogin(name, value)...)
		}
	})
	found = slices.DeleteFunc(found, func(v Value) bool { return slices.Contains(names, v.Text) && !unusual(v.Text) })
	return append(found, InText(file, content)...)
}

// InSecretFile is like [InSettings] for a file that is there to hold secrets. A value counts
// there unless it looks ordinary.
func InSecretFile(file, content string) []Value {
	found := InSettings(file, content)
	eachAssignment(content, func(name, value string) {
		if !describes(name) && unusual(value) {
			found = append(found, Value{name, value})
		}
	})
	for _, match := range lastField().FindAllStringSubmatch(content, -1) {
		if Hidable(match[1]) {
			found = append(found, Value{file, match[1]})
		}
	}
	// The file may be nothing but a token, in which "=" can only be the padding of Base64.
	whole := strings.TrimSpace(content)
	isOneWord := !strings.ContainsAny(strings.TrimRight(whole, "="), " \n=")
	if isOneWord && unusual(whole) {
		found = append(found, Value{file, whole})
	}
	return found
}

func unusual(value string) bool {
	const shortest = 12
	mixed := strings.ContainsFunc(value, unicode.IsLetter) && strings.ContainsFunc(value, unicode.IsDigit)
	return random(value, shortest) || len(value) >= shortest && mixed && !strings.ContainsAny(value, " /.:,") && Hidable(value)
}

// inLogin returns the password in "Bearer token", or in "user:password" in Base64.
func inLogin(name, value string) []Value {
	scheme, token, spaced := strings.Cut(value, " ")
	if spaced && among(strings.ToLower(scheme), "bearer basic token") && Hidable(token) {
		return append(inLogin(name, token), Value{name, token})
	}
	login, err := base64.StdEncoding.DecodeString(value)
	if err != nil {
		return nil
	}
	if _, password, paired := strings.Cut(string(login), ":"); paired && Hidable(password) {
		return []Value{{name, password}}
	}
	return nil
}

func eachAssignment(content string, visit func(name, value string)) {
	for _, match := range assignment().FindAllStringSubmatch(content, -1) {
		name := match[1]
		doubleQuoted := match[2]
		singleQuoted := match[3]
		bare := match[4]
		if bare == "" {
			visit(name, doubleQuoted+singleQuoted) // one of the two is empty
			unescaped := strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\$`, `$`, `\/`, `/`).Replace(doubleQuoted)
			if unescaped != doubleQuoted {
				visit(name, unescaped)
			}
			continue
		}
		bare, _, _ = strings.Cut(bare, " #")
		visit(name, strings.TrimSpace(bare))
		if strings.ContainsAny(bare, "=\"") { // as in a line of JSON that began with a number
			eachAssignment(bare, visit)
		}
	}
	for _, match := range wordPair().FindAllStringSubmatch(content, -1) {
		visit(match[1]+match[2]+match[3], match[4])
	}
}

// Holds reports whether a file of settings has a secret, be it too short to hide.
func Holds(content string) bool {
	held := len(InText("", content)) > 0 || HasPassword(content)
	eachAssignment(content, func(name, value string) {
		if !held && Named(name) {
			held = !setting().MatchString(value) && !reference().MatchString(value)
		}
	})
	return held
}

// Strip returns a file of settings without its secrets, so that the rest still has its effect.
func Strip(content string) string {
	var kept strings.Builder
	for line := range strings.Lines(WithoutPasswords(content)) {
		if !Holds(line) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}
