package worklist

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	batonv1 "github.com/baton/baton/proto/baton/v1"
)

const (
	schemaURL = "urn:baton:result"
	// mostSchemaParts bounds a schema with its references written out, since a few that each name the next twice
	// would take for ever to validate against.
	mostSchemaParts = 20_000
	mostFaults      = 100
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

// schemaFaults lists what the library found, in a fixed order.
func schemaFaults(err error) []*batonv1.FieldError {
	if err == nil {
		return nil
	}
	if ofSchema, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		err = ofSchema.Err
	}
	failure, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return []*batonv1.FieldError{{Message: err.Error()}}
	}
	faults := leaves(failure, message.NewPrinter(language.English))
	slices.SortFunc(faults, func(a, b *batonv1.FieldError) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Message, b.Message))
	})
	return faults[:min(len(faults), mostFaults)]
}

var formatExamples = map[string]string{
	"date": "2030-03-04", "time": "09:30:00Z", "date-time": "2030-03-04T09:30:00Z", "duration": "PT90M",
}

func leaves(failure *jsonschema.ValidationError, printer *message.Printer) (faults []*batonv1.FieldError) {
	for _, cause := range failure.Causes {
		faults = append(faults, leaves(cause, printer)...)
	}
	if len(faults) > 0 {
		return faults
	}
	each := func(names []string, says string) []*batonv1.FieldError {
		for _, name := range names {
			faults = append(faults, &batonv1.FieldError{Path: path(append(slices.Clone(failure.InstanceLocation), name)), Message: says})
		}
		return faults
	}
	switch k := failure.ErrorKind.(type) {
	case *kind.Required:
		return each(k.Missing, "is required")
	case *kind.AdditionalProperties:
		return each(k.Properties, "is not allowed")
	case *kind.Format:
		// The library's own text quotes Go's parsers.
		says := "must be a valid " + k.Want
		if example := formatExamples[k.Want]; example != "" {
			says += ", such as " + example
		}
		return []*batonv1.FieldError{{Path: path(failure.InstanceLocation), Message: says}}
	}
	return []*batonv1.FieldError{{Path: path(failure.InstanceLocation), Message: strings.ToValidUTF8(failure.ErrorKind.LocalizedString(printer), "")}}
}

// path writes a location as the check of a typed result does: parts[2].price.
func path(location []string) string {
	var text strings.Builder
	for i, part := range location {
		if _, err := strconv.Atoi(part); err == nil && i > 0 {
			text.WriteString("[" + part + "]")
		} else {
			text.WriteString("." + part)
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}
