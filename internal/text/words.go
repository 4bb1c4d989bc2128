package text

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Duration returns a length of time as a person would say it, such as "1 hour 30 minutes".
func Duration(d time.Duration) string {
	var parts []string
	if hours := int(d / time.Hour); hours > 0 {
		parts = append(parts, Count(hours, "hour"))
	}
	if minutes := int(d % time.Hour / time.Minute); minutes > 0 {
		parts = append(parts, Count(minutes, "minute"))
	}
	switch rest := (d % time.Minute).Round(time.Millisecond); {
	case rest == time.Second:
		parts = append(parts, "1 second")
	case rest > 0 || len(parts) == 0:
		parts = append(parts, strconv.FormatFloat(rest.Seconds(), 'f', -1, 64)+" seconds")
	}
	return strings.Join(parts, " ")
}

// Dollars returns an amount in USD, exactly enough to tell small ones apart.
func Dollars(amount float64) string {
	if amount < 1 {
		return fmt.Sprintf("$%.4f", amount)
	}
	return fmt.Sprintf("$%.2f", amount)
}

// Budget returns an amount that the user has set: in cents, unless it is finer than that.
func Budget(amount float64) string {
	digits := strings.TrimSuffix(fmt.Sprintf("$%.4f", amount), "0")
	return strings.TrimSuffix(digits, "0")
}

// Spaced returns a name such as in_progress as words.
func Spaced(name string) string { return strings.ReplaceAll(name, "_", " ") }

// Capitalize returns s with its first letter in upper case.
func Capitalize(s string) string { return mapFirst(s, unicode.ToUpper) }

// Uncapitalize returns s with its first letter in lower case.
func Uncapitalize(s string) string { return mapFirst(s, unicode.ToLower) }

func mapFirst(s string, change func(rune) rune) string {
	first, size := utf8.DecodeRuneInString(s)
	if size == 0 {
		return s
	}
	return string(change(first)) + s[size:]
}

// Join is like [strings.Join], and leaves out the parts that are empty.
func Join(separator string, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}

// Ends returns s, or its two ends around a mark if it has more than so many bytes.
func Ends(s string, most int, mark string) string {
	if len(s) <= most {
		return s
	}
	return Head(s, most/2) + "\n" + mark + "\n" + strings.ToValidUTF8(s[len(s)-most/2:], "")
}
