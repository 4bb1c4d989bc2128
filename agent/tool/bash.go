package tool

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agentd/agent/guard"
	"agentd/agent/guard/classify"
	"agentd/agent/policy"
	"agentd/agent/tool/roster"
	"agentd/internal/fault"
	"agentd/internal/script"
	"agentd/internal/secret"
	"agentd/internal/text"
	"agentd/workspace"
	"agentd/workspace/command/shell"
	"agentd/workspace/files"
	"agentd/workspace/paths"
)

var bash = Spec{
	Name:        "bash",
	Description: "Run a shell command in the workspace, such as the tests. It gets no input, and what it starts ends with it. A cd does not last to the next call.",
	Verb:        "Run",
	Kind:        Runs,
	Subject:     "command",
	ForHelper:   true,
	New:         func(Kit) Action { return &bashAction{} },
}

const (
	defaultTimeout = 120 // seconds
	maxTimeout     = 600
)

type bashAction struct {
	Command    string  `json:"command"`
	Workdir    string  `json:"workdir,omitzero" doc:"folder to run it in"`
	Timeout    float64 `json:"timeout,omitzero" doc:"seconds; 120 by default, at most 600"`
	Background bool    `json:"background,omitzero" doc:"leave it running, such as a server"`

	script   *script.Script
	decision policy.Decision
}

func (a *bashAction) Validate(env Env) (string, error) {
	if strings.TrimSpace(a.Command) == "" || strings.ContainsRune(a.Command, 0) {
		return "", fault.New(fault.InvalidArgs, "command must be a shell command, without NUL bytes")
	}
	if a.Background && env.Processes == nil {
		return "", fault.New(fault.InvalidArgs, "nothing can be left running here. Leave out background")
	}
	if _, mark := env.Secrets.Restore(a.Command, ""); mark != "" && mark != secret.KeyMark {
		return "", errMark(mark)
	}
	dir, err := workingFolder(env, a.Workdir)
	if err != nil {
		return "", err
	}
	a.script = script.Parse(a.Command, dir, env.Home)
	if slices.Contains(a.script.Programs(), applyPatch.Name) { // a habit from agents that have it as both
		return "", fault.New(fault.InvalidArgs, "nothing was run: apply_patch is a tool here, and no program. Call it as apply_patch(patch)")
	}
	return script.In(env.Files.NameOf(dir), a.Command), checkSeconds(&a.Timeout)
}

// workingFolder returns the real path of the folder in which a command is to start.
func workingFolder(env Env, given string) (string, error) {
	if given == "" {
		return env.Root, nil
	}
	target, err := env.Files.Locate(given, files.Looking)
	if err != nil {
		return "", err
	}
	dir := env.Files.Abs(target.Name) // in a copy, the target may be a layer of it
	if !paths.InAny(env.Files.Folders(), dir) {
		return "", fault.New(fault.OutsideWorkspace, "workdir %s is outside the workspace. Leave it out, and give the command the whole path", given)
	}
	entry, err := env.Files.Stat(given)
	if err != nil {
		return "", err
	}
	if entry.Kind != "folder" {
		return "", fault.New(fault.InvalidArgs, "workdir %s is not a folder. Give the folder that it is in", given)
	}
	return dir, nil
}

// checkSeconds brings a timeout into range.
func checkSeconds(timeout *float64) error {
	if *timeout < 0 {
		return fault.New(fault.InvalidArgs, "timeout must be a number of seconds above 0. Leave it out for %d", defaultTimeout)
	}
	*timeout = min(cmp.Or(*timeout, defaultTimeout), maxTimeout)
	return nil
}

func (a *bashAction) describe(c *Call, env Env) {
	s := a.script
	c.Verifies = !a.Background && s.Purpose() == script.Check && script.Verifies(a.Command)
	if !a.Background && s.Dir == env.Root {
		c.Check = strings.TrimSpace(a.Command)
	}
	c.Script = a.Command
	c.Circuits = s.Programs()
	c.Canonical = s.Canonical()
	c.Alone = a.Background
	c.Nature = classify.Command(s)
	c.Sleeps = s.Sleeps() > 0 && !a.Background
	for _, r := range s.Redirects {
		c.Outputs = append(c.Outputs, filepath.Clean(script.Path(r.Dir, r.Target.Text)))
	}
	if c.Class != guard.Exploration {
		return
	}
	if file := s.OnlyFile(); c.Target == "" {
		c.Source = file
	} else {
		c.Target += "\x00" + file // a search says something even in lines that were seen
	}
}

func (a *bashAction) Decide(p *policy.Policy) policy.Decision {
	a.decision = p.Command(a.script)
	return a.decision
}

func (a *bashAction) Preview(env Env) (string, string, error) {
	where := env.Files.Shown(a.script.Dir)
	if a.Background {
		where += ", and leave it running"
	}
	subject, details := DescribeCommand(a.Command)
	return fmt.Sprintf("Run %s in %s?", subject, where), details, nil
}

// DescribeCommand returns how a question names a command, and its details if it is too long for that.
func DescribeCommand(script string) (subject, details string) {
	const short = 100
	if len(script) <= short && !strings.ContainsAny(script, "\r\n") {
		return "`" + script + "`", ""
	}
	return "this command of " + text.Count(len(text.Lines(script)), "line"), script
}

func (a *bashAction) Run(ctx context.Context, env Env) (Result, error) {
	command := a.decision.Command
	command.Script = a.Command
	command.Dir = a.script.Dir
	command.Timeout = seconds(a.Timeout)
	command.ReadOnly = a.decision.ReadOnly
	command.Granted = env.Granted
	if a.Background {
		p, notes, err := env.Processes.Start(ctx, env.Commands, command)
		if err != nil {
			return Result{}, err
		}
		return Result{Text: strings.Join(append([]string{news(p)}, notes...), "\n"), Started: p.ID}, nil
	}
	ran, err := env.Commands.Run(ctx, command)
	var lines []string
	if ran.Text != "" {
		lines = append(lines, strings.TrimSuffix(a.shown(ran.Text), "\n"))
	}
	if err == nil {
		lines = append(lines, ran.Report())
	}
	out := Result{Text: strings.Join(append(lines, ran.Notes...), "\n"), Unseen: ran.Unseen, Hindrance: ran.Hindrance}
	if err == nil {
		out.ExitCode = &ran.Status
		out.PipedExitCode = ran.PipedStatus()
		out.CutOff = slices.ContainsFunc(ran.Piped, func(f shell.PipeFailure) bool { return f.CutOff })
		out.Unrecorded = ran.Unrecorded
		out.Printed = len(ran.Text)
		a.diagnose(ran, &out)
	}
	return out, err
}

// shown returns what the model gets of the output. Only a check's is shortened, since any other
// may be text that it is about to edit.
func (a *bashAction) shown(output string) string {
	if a.script.Purpose() != script.Check {
		return output
	}
	return roster.Fold(output)
}

// diagnose finds a fault of a program itself. A test that fails, even by a crash of the
// code under test, is the program doing its job.
func (a *bashAction) diagnose(ran workspace.Output, out *Result) {
	programs := a.script.Programs()
	for _, program := range programs {
		if strings.Contains(ran.Text, " "+program+": command not found") || cmp.Or(ran.Status, ran.PipedStatus()) == 127 && strings.Contains(ran.Text, " "+program+": not found") {
			out.Culprit = program
			out.Missing = program
			out.Symptom = program + " is not installed"
			return
		}
	}
	signal, crashed := map[int]string{132: "SIGILL", 134: "SIGABRT", 135: "SIGBUS", 136: "SIGFPE", 137: "SIGKILL", 139: "SIGSEGV"}[ran.Status]
	if crashed && a.script.Purpose() != script.Check {
		out.Culprit = programs[0]
		out.Symptom = "it crashed with " + signal
	}
}

// fallback names the tool that does the work of a program which keeps failing.
func (a *bashAction) fallback(program string) string {
	i := slices.IndexFunc(a.script.Commands, func(c script.Command) bool { return c.Program() == program })
	if i < 0 {
		return ""
	}
	failing := a.script.Commands[i]
	switch program {
	case "rg", "grep", "egrep", "fgrep", "ag", "ack":
		pattern, path := failing.Search()
		return useInstead("grep_files", map[string]string{"pattern": pattern, "path_pattern": path})
	case "cat", "head", "tail", "bat":
		return useInstead("read_file", map[string]string{"path": lastArgument(failing)})
	case "ls", "tree":
		return useInstead("list_directory", map[string]string{"path": lastArgument(failing)})
	}
	return ""
}

func lastArgument(c script.Command) string {
	if args := c.Args(); len(args) > 0 && !strings.HasPrefix(args[len(args)-1], "-") {
		return args[len(args)-1]
	}
	return "."
}
