package text

import "regexp"

// ReplacePath puts one folder in the place of another wherever a text names it, or a path below it.
// A longer name that only starts or ends like it stays.
func ReplacePath(s, from, to string) string {
	named := regexp.MustCompile(`(^|[^\pL\pN_.~)}-])` + regexp.QuoteMeta(from) + `([^\pL\pN_.-]|$)`)
	var replaced []byte
	for {
		found := named.FindStringSubmatchIndex(s)
		if found == nil {
			return string(replaced) + s
		}
		replaced = append(replaced, s[:found[3]]+to...)
		s = s[found[4]:] // the character after it may be the one before the next
	}
}
