// Package batonv1 has Baton's contracts.
//
// The API is the files named *_service.proto, what they import, and refusal.proto. docs/api.md describes it.
// The other files are what the services store and tell each other. They keep their wire format, so that old data
// opens, but their meaning is Baton's own affair, and no call takes or gives them.
package batonv1
