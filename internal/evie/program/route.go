package program

import "slices"

// GoesByRef reports whether events of a message, given by its full name, are routed by their ref.
func (r Routing) GoesByRef(message string) bool {
	_, found := slices.BinarySearch(r.ByRef, message)
	return found
}

// Key returns the text whose hash is the partition of an event for the hosted instance called receiver.
func (r Routing) Key(receiver, message, ref, correlation string) string {
	switch {
	case r.Confined != "":
		return receiver
	case correlation == "" || r.GoesByRef(message):
		return ref
	}
	return correlation
}
