package worklist

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	batonv1 "github.com/baton/baton/proto/baton/v1"
)

const (
	schemaURL = "urn:baton:result"
	// mostSchemaParts bounds a schema with its references written out, since a few that each name the next twice
	// would take for ever to validate against.
	mostSchemaParts = 20_000
)

// compileSchema reads the JSON Schema of another engine's activity. It loads no other document.
func compileSchema(text string) (*jsonschema.Schema, error) {
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(cmp.Or(text, "{}")))
	if err != nil {
		return nil, err
	}
	budget := mostSchemaParts
	if err := measure(document, document, &budget); err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(nil)
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.AssertFormat()
	if err := compiler.AddResource(schemaURL, document); err != nil {
		return nil, err
	}
	return compiler.Compile(schemaURL)
}

// measure spends the budget on a part of a schema and on all that it refers to.
func measure(root, part any, budget *int) error {
	if *budget--; *budget < 0 {
		return fmt.Errorf("it refers to itself, or has more than %d parts once its references are written out", mostSchemaParts)
	}
	children, _ := part.([]any)
	object, _ := part.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(object)) {
		child := object[name]
		text, isText := child.(string)
		switch {
		case !isText:
		case name == "$ref":
			if child = resolve(root, text); child == nil {
				return fmt.Errorf(`$ref %.80q must point to a part of the same schema, as "#/$defs/name" does`, text)
			}
		case name == "$dynamicRef", name == "$recursiveRef", name == "$id" && *budget < mostSchemaParts-1:
			return fmt.Errorf("%s is not supported here: use $ref with $defs", name)
		}
		children = append(children, child)
	}
	for _, child := range children {
		if err := measure(root, child, budget); err != nil {
			return err
		}
	}
	return nil
}

var unescapePointer = strings.NewReplacer("~1", "/", "~0", "~")

// resolve follows a JSON Pointer in a fragment, and returns nil if it is none or leads nowhere.
func resolve(part any, ref string) any {
	pointer, err := url.PathUnescape(ref)
	if err != nil || pointer != "#" && !strings.HasPrefix(pointer, "#/") {
		return nil
	}
	for _, name := range strings.Split(pointer, "/")[1:] {
		list, _ := part.([]any)
		object, _ := part.(map[string]any)
		part = object[unescapePointer.Replace(name)]
		if at, err := strconv.Atoi(name); err == nil && at >= 0 && at < len(list) {
			part = list[at]
		}
	}
	return part
}

// validate checks a JSON object against a schema that compiled when its activity was created.
func validate(schemaText, result string) []*batonv1.FieldError {
	schema, err := compileSchema(schemaText)
	if err != nil {
		return schemaFaults(err)
	}
	instance, err := jsonschema.UnmarshalJSON(strings.NewReader(result))
	if err != nil {
		return schemaFaults(err)
	}
	return schemaFaults(schema.Validate(instance))
}
