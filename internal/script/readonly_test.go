package script_test

import (
	"testing"

	"agentd/internal/script"
)

func TestOnlyAQuestionForTheVersionIsReadOnly(t *testing.T) {
	for source, want := range map[string]bool{
		"go version": true, "python3 -V": true, "javac -version": true, "make --version": true,
		"python 3-V": false, "java c-version": false, "python3 -V a.py": false, "./tool --version": false,
	} {
		if got := script.Parse(source, "", "").Commands[0].ReadOnly(); got != want {
			t.Errorf("%s: read-only is %v", source, got)
		}
	}
}
