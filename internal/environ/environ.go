// Package environ owns the lookup of a variable in an environment in the form of os.Environ.
package environ

import (
	"slices"
	"strings"
)

// Get returns the last value that env gives a variable, or "".
func Get(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if key, value, set := strings.Cut(entry, "="); set && key == name {
			return value
		}
	}
	return ""
}
