package shell

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"agentd/internal/script"
)

// A PipeFailure is a command that failed before a pipe, where the shell does not say so.
type PipeFailure struct {
	Command string // its start, without secrets
	Status  int
	Decides bool // the script as a whole has failed by it: see [script.Pipeline]
	CutOff  bool // it is a check that may only have met a closed pipe, and so has neither passed nor failed
}

// A pipeLog is a file in which the stages of a script's pipelines note how they end.
//
// pipefail would change what a script does, and PIPESTATUS is bash's alone and holds only until the
// next command. So each stage, which runs in a subshell anyway, gets a trap:
//
//	( trap 'echo 0 0 $? >> log' EXIT; make ) | ( trap 'echo 0 1 $? >> log' EXIT; head )
//
// A subshell holds its pipes open until its trap has run. So a stage can have met a closed
// pipe only if its line comes after that of the next stage.
type pipeLog struct {
	file      *os.File
	pipelines []script.Pipeline
}

// logPipes returns a script that does the same as source, and keeps a log in a folder. If there
// is nothing to log, or no way to, it returns source and no log.
func logPipes(source string, shell syntax.LangVariant, folder string) (string, *pipeLog) {
	const longest = 120 << 10 // Linux refuses an argument of 128 KiB
	if folder == "" || !strings.Contains(source, "|") {
		return source, nil
	}
	pipelines := script.Pipelines(source, shell)
	if len(pipelines) == 0 {
		return source, nil
	}
	file, err := os.CreateTemp(folder, ".agentd-pipes-")
	if err != nil {
		return source, nil
	}
	log := &pipeLog{file: file, pipelines: pipelines}
	logged := log.withTraps(source)
	if _, err := syntax.NewParser(syntax.Variant(shell)).Parse(strings.NewReader(logged), ""); err != nil || len(logged) > longest {
		log.remove()
		return source, nil
	}
	return logged, log
}

// withTraps adds no line, so that the shell's messages name the right one. Nothing of it shows under set -x.
func (l *pipeLog) withTraps(source string) string {
	var b strings.Builder
	copied := 0
	for i, pipeline := range l.pipelines {
		for j, stage := range pipeline.Stages {
			note := fmt.Sprintf("{ command echo %d %d $? >>%s || :; } 2>/dev/null", i, j, quote(l.file.Name()))
			b.WriteString(source[copied:stage.Start])
			fmt.Fprintf(&b, "( { trap %s EXIT; } 2>/dev/null; %s )", quote(note), source[stage.Start:stage.End])
			copied = stage.End
		}
	}
	return b.String() + source[copied:]
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// failures reads the log, which the command could have filled with anything.
func (l *pipeLog) failures() (found []PipeFailure) {
	const (
		mostBytes    = 1 << 20
		mostFailures = 5
	)
	type place struct{ pipeline, stage int }
	ends := map[place]int{} // a pipeline in a loop has several
	for lines := bufio.NewScanner(io.LimitReader(l.file, mostBytes)); lines.Scan() && len(found) < mostFailures; {
		var i, j, status uint
		if _, err := fmt.Sscan(lines.Text(), &i, &j, &status); err != nil || i >= uint(len(l.pipelines)) {
			continue
		}
		pipeline := l.pipelines[i]
		here := place{int(i), int(j)}
		next := place{here.pipeline, here.stage + 1}
		ends[here]++
		if j >= uint(len(pipeline.Stages)-1) {
			continue
		}
		stage := pipeline.Stages[j]
		failure := PipeFailure{Command: stage.Text, Status: int(status)}
		switch readerLeft := ends[next] >= ends[here]; {
		case stage.Failed(int(status), readerLeft):
			failure.Decides = pipeline.Decides
		case status != 0 && script.Parse(stage.Text, "", "").Purpose() == script.Check:
			failure.CutOff = true
		default:
			continue
		}
		if !slices.Contains(found, failure) {
			found = append(found, failure)
		}
	}
	return found
}

func (l *pipeLog) remove() {
	_ = l.file.Close()
	_ = os.Remove(l.file.Name())
}
