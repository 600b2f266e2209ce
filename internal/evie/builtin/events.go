package builtin

import "github.com/baton/baton/internal/evie/value"

var eventFunctions = []*Function{
	quick("string id(message e)", "The id that the first sender chose.",
		of1(func(e *value.Event) value.Value { return orNull(e.ID) })),
	quick("string id(activity job)", "The activity's id, as operators and workers see it.", of1(value.Text)),
	quick("string ref(message e)", "`sender/id`, by the first sender. Forwarding keeps it.",
		of1(func(e *value.Event) value.Value { return orNull(e.Ref()) })),
	quick("string correlation(message e)", "The correlation that the event came with, or `null`.",
		of1(func(e *value.Event) value.Value { return orNull(e.Correlation) })),
	quick("time arrival(message e)", "When Baton stored the event, or `null` if it has not arrived anywhere.",
		of1(func(e *value.Event) value.Value {
			if e.Arrival.IsZero() {
				return nil
			}
			return e.Arrival.UTC()
		})),
	quick("string performer(message e)", "The person whom an activity's event is about, or `null`.",
		of1(func(e *value.Event) value.Value { return orNull(e.Performer) })),
	quick("string typeName(message e)", "The event's own type with its package. A `Bounce` names a type without it.",
		of1(func(e *value.Event) string { return e.Type.Name.String() })),
	quick("string name(service s)", "The name under which the instance is registered.", of1(value.Text)),
	quick("string name(enum e)", "The name of an enum's value.", of1(value.Text)),
}

func orNull(text string) value.Value {
	if text == "" {
		return nil
	}
	return text
}
