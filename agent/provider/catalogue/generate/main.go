// Generate writes the catalogue's table from the model list in LiteLLM's Python package.
package main

import (
	"archive/zip"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
)

const listInWheel = "litellm/model_prices_and_context_window_backup.json"

func main() {
	version := flag.String("litellm", "", "the `VERSION` of LiteLLM to read")
	output := flag.String("o", "models.txt", "the `FILE` to write")
	flag.Parse()
	if err := generate(*version, *output); err != nil {
		log.Fatal(err)
	}
}

func generate(version, output string) error {
	list, err := download(version)
	if err != nil {
		return err
	}
	lines, err := convert(list)
	if err != nil {
		return err
	}
	header := fmt.Sprintf("# Generated from the model list of LiteLLM %s (Berri AI, MIT licence). DO NOT EDIT.\n", version)
	return os.WriteFile(output, []byte(header+lines), 0o644)
}

// download returns the model list. It takes only a wheel, so that none of the package's code runs.
func download(version string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "catalogue")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()

	pip := exec.Command("python3", "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:", "--dest", dir, "litellm=="+version)
	pip.Stderr = os.Stderr
	if err := pip.Run(); err != nil {
		return nil, fmt.Errorf("pip cannot download LiteLLM %s: %w", version, err)
	}
	wheels, _ := filepath.Glob(filepath.Join(dir, "*.whl"))
	if len(wheels) != 1 {
		return nil, errors.New("pip did not leave one wheel")
	}
	wheel, err := zip.OpenReader(wheels[0])
	if err != nil {
		return nil, err
	}
	defer wheel.Close()
	return fs.ReadFile(wheel, listInWheel)
}
