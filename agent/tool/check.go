package tool

// CheckName stands for the tool in the calls that agentd itself makes to run auto.check.
const CheckName = "auto.check"

var check = Spec{Name: CheckName, Verb: "Check", Kind: Runs}

// checkTimeout is longer than a command's, since a check is often the whole test suite.
const checkTimeout = 30 * 60 // seconds

// Check returns the call that runs a check. It is a command like any other.
func Check(command string, env Env) (Call, error) {
	action := &bashAction{Command: command}
	call, err := validated(check, action, env)
	action.Timeout = checkTimeout
	return call, err
}
