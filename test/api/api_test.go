// Package api holds the promise that the exported Go API only grows.
package api

import (
	"flag"
	"fmt"
	"go/types"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"agentd/internal/rig"
)

var update = flag.Bool("update", false, "add the new names to api.txt")

// api.txt has a line for each thing that has been released. None is ever changed or removed.
func TestTheExportedAPIOnlyGrows(t *testing.T) {
	data, err := os.ReadFile("api.txt")
	rig.Must(t, err)
	released, present := slices.Collect(strings.Lines(string(data))), exported(t)
	for _, line := range released {
		if !slices.Contains(present, line) {
			t.Errorf("this has been released, and is gone or changed: %s", line)
		}
	}
	added := slices.DeleteFunc(present, func(line string) bool { return slices.Contains(released, line) })
	if *update {
		rig.Must(t, os.WriteFile("api.txt", []byte(strings.Join(slices.Compact(slices.Sorted(slices.Values(append(released, added...)))), "")), 0o644))
	} else if len(added) > 0 {
		t.Errorf("these would be promised for good. Unexport them, or run go test ./test/api -update:\n%s", strings.Join(added, ""))
	}
}

func exported(t *testing.T) (lines []string) {
	config := &packages.Config{Mode: packages.NeedName}
	all, err := packages.Load(config, "agentd/...")
	rig.Must(t, err)
	var public []string
	for _, p := range all {
		if p.Name != "main" && !strings.Contains(p.PkgPath+"/", "/internal/") && !strings.HasPrefix(p.PkgPath, "agentd/test/") && !strings.Contains(p.PkgPath, "node_modules") {
			public = append(public, p.PkgPath)
		}
	}
	config.Mode |= packages.NeedTypes
	all, err = packages.Load(config, public...)
	rig.Must(t, err)
	for _, p := range all {
		rig.Equal(t, len(p.Errors), 0)
		for _, name := range p.Types.Scope().Names() {
			if object := p.Types.Scope().Lookup(name); object.Exported() {
				describe(object, func(format string, args ...any) {
					lines = append(lines, p.PkgPath+"."+name+fmt.Sprintf(format, args...)+"\n")
				})
			}
		}
	}
	return lines
}

func describe(object types.Object, add func(format string, args ...any)) {
	switch object := object.(type) {
	case *types.Const:
		add(" const %s = %s", spell(object.Type()), object.Val().ExactString())
	case *types.TypeName:
		if types.Comparable(object.Type()) {
			add(" comparable")
		}
		members("", object.Type(), add)
		for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
			if method.Obj().Exported() {
				add(".%s %s", method.Obj().Name(), spell(method.Type()))
			}
		}
	default:
		add(" %s", spell(object.Type()))
	}
}

// members lists a struct field by field, so that it can grow. An interface cannot, so it is one line.
func members(path string, typ types.Type, add func(format string, args ...any)) {
	switch t := typ.Underlying().(type) {
	case *types.Struct:
		add("%s struct", path)
		for field := range t.Fields() {
			if !field.Exported() {
				continue
			}
			name, inner := path+"."+field.Name(), field.Type()
			if table, ok := inner.(*types.Map); ok && isStruct(table.Elem()) {
				name, inner = name+"["+spell(table.Key())+"]", table.Elem().Underlying()
			}
			if _, unnamed := inner.(*types.Struct); unnamed {
				members(name, inner, add)
			} else {
				add("%s %s", name, spell(inner))
			}
		}
	case *types.Interface:
		var methods []string
		for method := range t.Methods() {
			methods = append(methods, method.Name()+strings.TrimPrefix(spell(method.Type()), "func"))
		}
		add(" interface{%s}", strings.Join(methods, "; "))
	default:
		add(" %s", spell(t))
	}
}

// spell leaves out the names of parameters, which may change.
func spell(typ types.Type) string {
	if signature, ok := typ.(*types.Signature); ok {
		unnamed := func(tuple *types.Tuple) *types.Tuple {
			var vars []*types.Var
			for v := range tuple.Variables() {
				vars = append(vars, types.NewParam(0, nil, "", v.Type()))
			}
			return types.NewTuple(vars...)
		}
		typ = types.NewSignatureType(nil, nil, nil, unnamed(signature.Params()), unnamed(signature.Results()), signature.Variadic())
	}
	return types.TypeString(typ, (*types.Package).Name)
}

func isStruct(typ types.Type) bool {
	_, ok := typ.Underlying().(*types.Struct)
	return ok
}
