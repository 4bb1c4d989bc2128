package script

import "slices"

// A loginUse is a program's use of the user's credentials.
type loginUse struct {
	login     string
	always    string // the subcommands that are of no use without, or * for all
	sometimes string // those that need them for something private
}

// None of these subcommands is there to run the project's own code, as a test or a script is.
var loginUses = map[string]loginUse{
	"gh":  {"gh", "api auth browse cache gist issue label pr project release repo run search secret status variable workflow", ""},
	"git": {"git", "push", "add branch checkout cherry-pick clone commit fetch lfs ls-remote merge pull rebase remote revert stash submodule switch tag"},

	"glab": {"glab", "*", ""}, "aws": {"aws", "*", ""}, "az": {"az", "*", ""}, "gcloud": {"gcloud", "*", ""}, "gsutil": {"gcloud", "*", ""},
	"kubectl": {"kubectl", "*", ""}, "helm": {"kubectl", "install upgrade uninstall list status get history rollback", ""},
	"ssh": {"ssh", "*", ""}, "scp": {"ssh", "*", ""}, "sftp": {"ssh", "*", ""}, "docker": {"docker", "push", "pull"},

	"npm": {"npm", "publish whoami", "install i ci add update view info outdated audit"}, "bun": {"npm", "publish", "install i add update"},
	"pnpm": {"npm", "publish", "install i add update fetch"}, "yarn": {"npm", "publish", "install add up upgrade"},
	"pip": {"pip", "", "install download index"}, "pip3": {"pip", "", "install download index"}, "twine": {"pip", "upload", ""},
	"uv": {"pip", "publish", "sync add lock pip"}, "poetry": {"pip", "publish", "install add lock update"},
	"go": {"go", "", "get mod install"}, "cargo": {"cargo", "publish yank", "fetch add update generate-lockfile"},
	"mvn": {"mvn", "", "dependency:resolve dependency:go-offline"}, "bundle": {"gem", "", "install update"}, "gem": {"gem", "push", "install"},
}

// Login returns the name of the credentials that a command could use, or "", and whether it
// is of no use without them.
func (c Command) Login() (login string, always bool) {
	use, known := loginUses[c.Words[0].Text]
	if !known || c.Inner || c.ReadOnly() {
		return "", false
	}
	// A variable or an option could have it run other code, which would get the credentials too.
	if len(c.Env) > 0 || c.Program() == "git" && gitRunsPrograms(c.Args()) {
		return "", false
	}
	sub := c.subcommand()
	switch {
	case use.always == "*" || oneOf(sub, use.always):
		return use.login, true
	case oneOf(sub, use.sometimes):
		return use.login, false
	}
	return "", false
}

func (c Command) subcommand() string {
	if c.Program() == "git" {
		return GitSubcommand(c.Args())
	}
	return wordAt(operands(c.Args()), 0)
}

// Pushes reports whether the command is git push.
func (c Command) Pushes() bool {
	return c.Program() == "git" && oneOf(c.subcommand(), "push send-pack")
}

// Start returns the command's first words, up to its subcommand if it has one.
func (c Command) Start() string {
	if c.subcommand() == "" {
		return c.Prefix(1)
	}
	return c.Prefix(slices.Index(c.Args(), c.subcommand()) + 2)
}
