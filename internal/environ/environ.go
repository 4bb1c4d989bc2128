// Package environ owns what is looked up in an environment in the form of os.Environ, which
// need not be this process's own.
package environ

import (
	"cmp"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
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

// reference matches ${NAME} and ${NAME:-default}. Its groups are the name, the sign and the default.
var reference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{(\w+)(?:(:-)([^}]*))?\}`) })

// Referenced returns the names of the variables to which a text refers.
func Referenced(text string) []string {
	var names []string
	for _, groups := range reference().FindAllStringSubmatch(text, -1) {
		names = append(names, groups[1])
	}
	return names
}

// Expand puts each variable's value in the place of ${NAME} or ${NAME:-default}. The default stands
// for one that is unset or empty. The error reads on from a subject.
func Expand(env []string, text string) (expanded string, err error) {
	expanded = reference().ReplaceAllStringFunc(text, func(ref string) string {
		groups := reference().FindStringSubmatch(ref)
		value := Get(env, groups[1])
		hasDefault := groups[2] != ""
		if value == "" && !hasDefault {
			err = fmt.Errorf("needs %s, which is not set", ref)
		}
		return cmp.Or(value, groups[3])
	})
	return expanded, err
}

// FindProgram returns the program that the first word of a command names. A bare name is looked
// for on PATH, but not in a relative folder there, which could be one that the agent writes.
func FindProgram(env []string, name string) (string, error) {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(cmp.Or(Get(env, "HOME"), Get(env, "USERPROFILE")), rest), nil
	}
	if filepath.Base(name) != name {
		return name, nil
	}
	for _, dir := range filepath.SplitList(Get(env, "PATH")) {
		if program, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(dir) {
			return program, nil
		}
	}
	if strings.Contains(name, " ") {
		return "", fmt.Errorf(`%q is not on PATH; give each word on its own, as in ["program", "argument"]`, name)
	}
	return "", fmt.Errorf("%s is not on PATH", name)
}
