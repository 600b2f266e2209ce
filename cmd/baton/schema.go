package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/base/limits"
	"github.com/baton/baton/internal/base/spelling"
	"github.com/baton/baton/internal/domain/openapi"
	"github.com/baton/baton/internal/domain/project"
	"github.com/baton/baton/internal/evie"
	"github.com/baton/baton/internal/evie/program"
	"github.com/baton/baton/internal/evie/schema"
	"github.com/baton/baton/internal/evie/syntax"
	"github.com/baton/baton/internal/evie/types"
)

type schemaCommand struct {
	Paths   []string `arg:"" optional:"" default:"." sep:"none" name:"path" help:"Source files or folders. One that lies in a project stands for the whole project."`
	Format  string   `enum:"proto,json,openapi" default:"proto" help:"proto, json for JSON Schema, or openapi for one partner's routes and messages."`
	Service string   `help:"With --format openapi: the partner that it is for. It is needed if there are several."`
	Package string   `help:"Only this package. A .proto file holds one, so it is needed if there are several."`
	Message string   `help:"With --format json: a schema for the data of this message alone, or with ACTIVITY.Completed for that activity's form."`
}

func (c schemaCommand) Run() error { return c.print(os.Stdout, os.Stderr) }

func (c schemaCommand) print(out, diagnostics io.Writer) error {
	deployments, err := project.Find(c.Paths, limits.Default())
	if err != nil {
		return err
	}
	if len(deployments) != 1 {
		return fmt.Errorf("the paths hold %d projects; name one", len(deployments))
	}
	compiled, found := evie.Compile(deployments[0].Files, evie.Options{Unlinked: true})
	if compiled == nil {
		fmt.Fprintln(diagnostics, found.Of(syntax.Error).Report())
		return exitStatus(1)
	}
	if c.Format == "openapi" {
		return c.printOpenAPI(out, deployments[0], compiled)
	}
	packages := schema.Packages(compiled.Types)
	switch {
	case c.Service != "":
		return errors.New("--service goes with --format openapi")
	case len(packages) == 0 && c.Message == "":
		return errors.New("the source declares no messages")
	case c.Package != "" && !slices.Contains(packages, c.Package):
		return fmt.Errorf("no package %q declares messages%s", c.Package, choices(c.Package, packages))
	case c.Format == "json":
		return c.printJSON(out, compiled.Types)
	case c.Message != "":
		return errors.New("--message goes with --format json; a .proto file holds a whole package")
	case c.Package == "" && len(packages) > 1:
		return fmt.Errorf("a .proto file holds one package; give --package with one of %s", strings.Join(packages, ", "))
	}
	return printProto(out, diagnostics, compiled.Types, cmp.Or(c.Package, packages[0]))
}

func printProto(out, diagnostics io.Writer, catalog *types.Catalog, pkg string) error {
	for _, m := range schema.InPackage(catalog, pkg) {
		for _, f := range m.Fields {
			if schema.IsNeverEmpty(f) {
				fmt.Fprintf(diagnostics, "warning: %s.%s cannot be sent empty in protobuf, where that means its default; "+
					"remove the default, or have the partner send JSON\n", m.Name.Local, f.Name)
			}
		}
	}
	_, err := io.WriteString(out, schema.Proto(catalog, pkg))
	return err
}

func (c schemaCommand) printJSON(out io.Writer, catalog *types.Catalog) error {
	messages := schema.Messages(catalog)
	if c.Package != "" {
		messages = schema.InPackage(catalog, c.Package)
	}
	document := schema.JSONBundle(catalog, messages)
	if c.Message != "" {
		m, err := messageNamed(c.Message, append(messages, schema.Results(catalog, c.Package)...))
		if err != nil {
			return err
		}
		document = schema.JSON(catalog, m)
	}
	return jsontext.NewEncoder(out, jsontext.WithIndent("  ")).WriteValue(document)
}

func (c schemaCommand) printOpenAPI(out io.Writer, d project.Deployment, compiled *program.Program) error {
	switch {
	case c.Package != "" || c.Message != "":
		return errors.New("an OpenAPI document has all of one partner's messages; give --service, and neither --package nor --message")
	case d.Dir == "":
		return fmt.Errorf("an OpenAPI document is for a service in a project's %s, and these files lie in no project", project.File)
	}
	p, err := project.Load(d.Dir, limits.Default())
	if err != nil {
		return err
	}
	view, err := p.Directory(compiled, limits.Default())
	if err != nil {
		return err
	}
	var partners []string
	for _, s := range view.Services() {
		if !s.Hosted {
			partners = append(partners, s.Name)
		}
	}
	switch {
	case view.Service(c.Service) != nil:
	case len(partners) == 0:
		return fmt.Errorf("%s lists no partner, only services that Baton runs", project.File)
	case c.Service != "":
		return fmt.Errorf("%s lists no service %q%s", project.File, c.Service, choices(c.Service, partners))
	case len(partners) > 1:
		return fmt.Errorf("an OpenAPI document is for one partner; give --service with one of %s", strings.Join(partners, ", "))
	}
	name := c.Service
	if name == "" {
		name = partners[0]
	}
	document, err := openapi.Document(view, view.Service(name))
	if err == nil {
		_, err = out.Write(document)
	}
	return err
}

func messageNamed(name string, messages []*types.Message) (*types.Message, error) {
	var found []*types.Message
	var names []string
	for _, m := range messages {
		if names = append(names, m.Name.Local); name == m.Name.Local || name == m.Name.String() {
			found = append(found, m)
		}
	}
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("there is no message %q%s", name, choices(name, names))
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("%q could be %s or %s; give the package too", name, found[0].Name, found[1].Name)
}

func choices(given string, names []string) string {
	return cmp.Or(spelling.Hint(given, names), "; use one of "+strings.Join(names, ", "))
}
