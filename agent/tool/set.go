package tool

import (
	"fmt"
	"slices"
	"strings"

	"agentd/agent/message"
	"agentd/agent/provider"
	"agentd/internal/fault"
	"agentd/internal/text"
)

// A Set is the tools of one run.
type Set struct {
	kit   Kit
	specs []Spec
}

// NewSet returns the built-in tools that can work with a kit.
func NewSet(kit Kit) Set {
	s := Set{kit: kit}
	for _, spec := range builtIn {
		if spec.Offered == nil || spec.Offered(kit) {
			s.specs = append(s.specs, spec)
		}
	}
	return s
}

// ForHelper returns the tools of the set that a helper gets.
func (s Set) ForHelper() Set {
	s.specs = slices.DeleteFunc(slices.Clone(s.specs), func(spec Spec) bool { return !spec.ForHelper })
	return s
}

// Has reports whether the set has a tool.
func (s Set) Has(name string) bool { return s.index(name) >= 0 }

func (s Set) index(name string) int {
	return slices.IndexFunc(s.specs, func(spec Spec) bool { return spec.Name == name })
}

// listed returns the tools that the model is told of.
func (s Set) listed() []Spec {
	return slices.DeleteFunc(slices.Clone(s.specs), func(spec Spec) bool { return spec.Unlisted != nil && spec.Unlisted(s.kit) })
}

// Definitions returns the tools as the model is told of them.
func (s Set) Definitions() []provider.Tool {
	var all []provider.Tool
	for _, spec := range s.listed() {
		offer := provider.Tool{Name: spec.Name, Description: spec.Description}
		if spec.Appendix != nil {
			offer.Description += spec.Appendix(s.kit)
		}
		action := spec.New(s.kit)
		if foreign, ok := action.(*mcpAction); ok {
			offer.Parameters = offerable(foreign.tool.Schema)
		} else {
			offer.Parameters = schema(action)
		}
		all = append(all, offer)
	}
	return all
}

// Decode checks a call against its tool's parameters.
func (s Set) Decode(call message.Call, env Env) (Call, error) {
	i := s.index(call.Name)
	if i < 0 {
		var names []string
		for _, spec := range s.listed() {
			names = append(names, spec.Name)
		}
		return Call{}, fault.New(fault.UnknownTool, "there is no tool %q. Use one of: %s", text.Brief(call.Name, 80), strings.Join(names, ", "))
	}
	if call.Cut {
		return Call{}, fault.New(fault.InvalidArgs, "the call was cut off by the output limit, so it was not run. Do it in smaller pieces")
	}
	spec := s.specs[i]
	action := spec.New(s.kit)
	if foreign, ok := action.(*mcpAction); ok {
		if err := foreign.decode(call.Arguments); err != nil {
			return Call{}, fault.New(fault.InvalidArgs, "%v. Call it as its schema says", err)
		}
		return validated(spec, action, env)
	}
	unknown, err := decode(call.Arguments, action)
	if err == nil && len(unknown) > 0 && spec.changesThings() {
		// It may have said to append, or only to try.
		err = fmt.Errorf("nothing was done, since there is no argument %s", namesOf(unknown))
	}
	if err != nil {
		return Call{}, fault.New(fault.InvalidArgs, "%v. Call it as %s(%s)", err, call.Name, signature(action))
	}
	decoded, err := validated(spec, action, env)
	if len(unknown) > 0 {
		decoded.remark = fmt.Sprintf("[Ignored: %s. The arguments are %s(%s)]", namesOf(unknown), call.Name, signature(action))
	}
	return decoded, err
}

func (s Spec) changesThings() bool { return s.Kind == Edits || s.Kind == Deletes || s.Kind == Runs }

func namesOf(arguments []string) string {
	return text.Brief(strings.Join(slices.Compact(slices.Sorted(slices.Values(arguments))), ", "), 200)
}
