package rig

import (
	"reflect"
	"strings"
	"testing"
	"time"
)

// Patience bounds every wait. It is long, since it only turns a hang into a failure.
const Patience = 60 * time.Second

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal fails the test unless got is want.
func Equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

// Contains fails the test unless every part is in s.
func Contains(t testing.TB, s string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(s, part) {
			t.Errorf("%q is missing from:\n%.2000s", part, s)
		}
	}
}

// Lacks fails the test if any part is in s.
func Lacks(t testing.TB, s string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(s, part) {
			t.Errorf("%q should not be in:\n%.2000s", part, s)
		}
	}
}

// Failed fails the test unless a tool's result is a failure of this kind.
func Failed(t testing.TB, result, kind string) {
	t.Helper()
	if !strings.HasPrefix(result, "error: "+kind+": ") {
		t.Errorf("want a failure of kind %s, got:\n%.2000s", kind, result)
	}
}

// Worked fails the test if a tool's result is a failure.
func Worked(t testing.TB, results ...string) {
	t.Helper()
	for _, result := range results {
		if strings.HasPrefix(result, "error: ") {
			t.Errorf("a call failed:\n%.2000s", result)
		}
	}
}

// Await waits until a condition holds that nothing announces.
func Await(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
