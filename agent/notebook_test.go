package agent_test

import (
	"strings"
	"testing"

	"agentd/agent/tool/notebook"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

var tides = strings.ReplaceAll(`{
 "cells": [
  {
   "cell_type": "markdown",
   "id": "title",
   "metadata": {},
   "source": "# Tides \u00e9 ![](data:image/png;base64,BYTES)"
  },
  {
   "cell_type": "code",
   "execution_count": 3,
   "id": "plot",
   "metadata": {"tags": ["slow"]},
   "outputs": [
    {"output_type": "display_data", "metadata": {}, "data": {"image/png": "BYTES", "text/plain": ["<Figure>"]}},
    {"output_type": "error", "ename": "KeyError", "evalue": "low", "traceback": ["\u001b[31mplot(tide[\"low\"])\u001b[0m"]}
   ],
   "source": [
    "import tide\n",
    "plot(tide[\"low\"])"
   ]
  }
 ],
 "metadata": {"kernelspec": {"name": "python3"}},
 "nbformat": 4,
 "nbformat_minor": 5
}
`, "BYTES", strings.Repeat("iVBO", 20000))

func TestANotebookIsReadAsCells(t *testing.T) {
	h := newHarness(t)
	h.Write("tides.ipynb", tides)
	h.Write("broken.ipynb", "<<<<<<< HEAD\n{\n")
	results := h.complete(Read("tides.ipynb"), Read("broken.ipynb"))
	rig.Contains(t, results[0], "|[cell 2: code]\n5|import tide\n6|plot(tide[\"low\"])\n", "> <Figure>", "> [image/png]", "> KeyError: low", "# Tides é")
	rig.Lacks(t, results[0], "iVBO", "\x1b")
	rig.Contains(t, results[1], "1|<<<<<<< HEAD")
}

func TestAnEditOfANotebookChangesOnlyItsCell(t *testing.T) {
	for name, ending := range map[string]string{"LF": "\n", "CRLF": "\r\n"} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t)
			h.Write("tides.ipynb", strings.ReplaceAll(tides, "\n", ending))
			h.complete(
				Edit("tides.ipynb", `plot(tide["low"])`, "if a < b:\n\tplot(tide[\"high\"])"),
				patch("*** Update File: tides.ipynb\n-import tide\n+import tides"),
				Edit("tides.ipynb", "# Tides é", "# Ebb"),
				Edit("tides.ipynb", `"python3"`, `"julia"`))
			want := strings.NewReplacer(
				`    "plot(tide[\"low\"])"`, `    "if a < b:\n",`+"\n"+`    "\tplot(tide[\"high\"])"`,
				"import tide", "import tides", `Tides \u00e9`, "Ebb", "python3", "julia").Replace(tides)
			rig.Equal(t, h.Read("tides.ipynb") == strings.ReplaceAll(want, "\n", ending), true)
		})
	}
}

func TestCellsAreAddedAndRemoved(t *testing.T) {
	h := newHarness(t)
	h.Write("tides.ipynb", tides)
	h.complete(
		Edit("tides.ipynb", "[cell 2: code]\n", "[cell 2: code]\nsetup()\n[cell 3: code]\n"),
		Write("new.ipynb", "[cell: markdown]\n# New\n[cell: code]\na = 1\nb = 2\n"))
	book, err := notebook.Parse(h.Read("tides.ipynb"))
	rig.Must(t, err)
	rig.Contains(t, book.Show(), "[cell 2: code]\nsetup()\n[cell 3: code]\nimport tide\nplot(tide[\"low\"])\n[output]\n")
	rig.Contains(t, h.Read("new.ipynb"), "   \"outputs\": [],\n   \"source\": [\n    \"a = 1\\n\",\n    \"b = 2\"\n   ]\n  }\n ],", `"id": "`)

	h.complete(Write("tides.ipynb", "[cell 3: code]\nimport tide\n"))
	rig.Contains(t, h.Read("tides.ipynb"), `"id": "plot"`, `"tags": ["slow"]`, "kernelspec")
	rig.Lacks(t, h.Read("tides.ipynb"), "setup", "Tides")
}

func TestANotebookIsNeverLeftInvalid(t *testing.T) {
	h := newHarness(t)
	h.Write("tides.ipynb", tides)
	for _, result := range h.complete(
		Edit("tides.ipynb", `"nbformat": 4,`, `"nbformat": 4`),
		Edit("tides.ipynb", "> KeyError: low", "> fine"),
		Write("tides.ipynb", "import tide\n"),
		Write("tides.ipynb", `{"cells": [{"source": "a"}], "nbformat": 4}`),
	) {
		rig.Failed(t, result, "invalid_args")
	}
	rig.Equal(t, h.Read("tides.ipynb") == tides, true)
}

func TestANotebookIsSearchedAsItIsRead(t *testing.T) {
	h := newHarness(t)
	h.Write("a.ipynb", tides)
	results := h.complete(Call("grep_files", "pattern", "iVBO|^import"), Read("a.ipynb"))
	rig.Equal(t, results[0], "a.ipynb:5:import tide\n")
	rig.Contains(t, results[1], "\n5|import tide\n")
}
