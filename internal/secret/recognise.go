// Package secret owns the rules that tell secret values from ordinary ones, and the set of
// known secrets that are kept out of whatever is sent, shown or stored.
package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// A Value is a secret, with the name under which it was found.
type Value struct{ Name, Text string }

// pattern puts off compiling, since the sandbox's helper is this same program, and starts often.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var tokenStarts = []string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "sk-", "k_live_", "k_test_", "whsec_", "xox", "AKIA", "ASIA", "AIza", "npm_", "pypi-", "hf_", "hvs.", "SG.", "eyJ"}

var (
	// Services mark their tokens, so that scanners can tell them.
	markedToken = pattern(`\b(?:gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|sk-[\w-]{20,}|[sr]k_(?:live|test)_\w{10,}|whsec_\w{16,}|` +
		`xox[abeprs]-[\w-]{10,}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|npm_[A-Za-z0-9]{30,}|pypi-[\w-]{30,}|hf_[A-Za-z0-9]{20,}|hvs\.[\w-]{20,}|` +
		`SG\.[\w-]{16,}\.[\w-]{16,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})`)

	userInAddress   = pattern(`(\w://)([^\s/:@"']*)(?::([^\s/"']*))?@`)
	secretParameter = pattern(`(?i)[?&; ](?:\w*(?:password|pwd|token|secret|api_?key|accountkey)|sig)=([^\s&;"']+)|/(?:services/T\w+/\w+|webhooks/\d+)/([\w-]{16,})`)
	placeholder     = pattern(`^(?i:(?:your|change|replace|insert)[-_ ][a-z_ -]*|[a-z_ -]*[-_ ]here|x+|\*+)$`)
	wordBreak       = pattern(`([a-z0-9])([A-Z])`)
	setting         = pattern(`^(?i:|true|false|yes|no|on|off|none|null|[\d.]{1,7}(?:ms|[smhd])?)$`)
	reference       = pattern(`^(?:\$\{?[A-Z_][A-Z\d_]*\}?|\$\{.*\}|\$\(.*|<.*>|\{\{.*\}\}|\[secret:.*\]|(?:~|\.{0,2})(?:/[a-z_.][\w.-]*)+)$`)
)

// words returns the parts of a name such as DB_PASSWORD or apiKey, in lower case.
func words(name string) []string {
	spaced := wordBreak().ReplaceAllString(name, "$1 $2")
	return strings.FieldsFunc(strings.ToLower(spaced), func(r rune) bool { return !unicode.IsLetter(r) })
}

func among(word, list string) bool { return strings.Contains(" "+list+" ", " "+word+" ") }

// describing are the last words of names that describe a thing, and do not unlock it.
const describing = "sock socket file path dir home root url uri endpoint host hostname port region name db database user username email id type method mode " +
	"provider helper command enabled version model bucket env sha commit hash digest ref rev checksum integrity ttl length header"

func describes(name string) bool {
	all := words(name)
	return len(all) > 0 && among(all[len(all)-1], describing)
}

// Named reports whether a name says that its value is a secret.
func Named(name string) bool {
	if name == "PWD" || name == "OLDPWD" || strings.HasPrefix(name, "GIT_CONFIG_KEY_") || describes(name) {
		return false
	}
	all := words(name)
	for i, word := range all {
		if among(word, "public publishable") || i > 0 && word == "key" && among(all[i-1], "cache sort primary partition foreign") {
			return false
		}
	}
	return slices.ContainsFunc(all, func(word string) bool {
		if among(word, "key pass pw pwd pat auth authorization credential credentials cookie salt secrets") {
			return true
		}
		return slices.ContainsFunc(strings.Fields("token secret password passwd passphrase apikey accesskey secretkey privatekey"), func(ending string) bool {
			return strings.HasSuffix(word, ending)
		})
	})
}

// Hidable reports whether a password or a key is distinct enough to be replaced wherever it
// stands. To replace `true` or `postgres` would garble ordinary text, and hide nothing.
func Hidable(value string) bool {
	const shortest = 6
	const common = "password changeme change-me change_me postgresql minioadmin wordpress localhost development production undefined placeholder " +
		"lm-studio llama.cpp not-needed not-used no-key-required sk-no-key-required x-oauth-basic"
	const longestWord = 8
	isWord := len(value) <= longestWord && strings.Trim(value, "abcdefghijklmnopqrstuvwxyz") == ""
	if len(value) < shortest || isWord || among(strings.ToLower(value), common) {
		return false
	}
	return !placeholder().MatchString(value) && !setting().MatchString(value) && !reference().MatchString(value)
}

// random reports whether a value looks like the output of a generator of keys: long, and
// with letters and digits in frequent turns.
func random(value string, shortest int) bool {
	if len(value) < shortest || value[0] == '/' || strings.ContainsAny(value, " :;,.@\\") {
		return false
	}
	turns := 0
	for i := 1; i < len(value); i++ {
		before := rune(value[i-1])
		now := rune(value[i])
		if unicode.IsLetter(before) && unicode.IsDigit(now) || unicode.IsLower(before) && unicode.IsUpper(now) {
			turns++
		}
	}
	return turns*8 >= len(value)
}

// isToken reports whether the user in an address is a token, as it is for Sentry or GitHub.
func isToken(user string) bool { return len(user) >= 16 && strings.ContainsFunc(user, unicode.IsDigit) }

// InVariable returns the secrets in an environment variable, and whether the variable
// looks secret. It can do so and have no value that is [Hidable].
func InVariable(name, value string) (found []Value, looksSecret bool) {
	if name == "PATH" || setting().MatchString(value) {
		return nil, false
	}
	found = InText(name, value)
	if Named(name) || random(value, 24) && !describes(name) {
		if Hidable(value) {
			found = append(found, Value{name, value})
		}
		return found, true
	}
	return found, len(found) > 0 || HasPassword(value)
}

// HasPassword reports whether text has an address with a password in it.
func HasPassword(text string) bool {
	return strings.Contains(text, "@") && slices.ContainsFunc(userInAddress().FindAllStringSubmatch(text, -1), func(match []string) bool {
		return match[3] != "" && !reference().MatchString(match[3])
	})
}

// WithoutPasswords returns text without the users and passwords of its addresses.
func WithoutPasswords(text string) string {
	return userInAddress().ReplaceAllStringFunc(text, func(address string) string {
		match := userInAddress().FindStringSubmatch(address)
		if match[3] == "" && !isToken(match[2]) {
			return address // such as ssh://git@
		}
		return match[1]
	})
}
