package e2e

import (
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/baton/baton/e2e/harness"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/proto/baton/v1/batonv1connect"
	"github.com/baton/baton/services/gateway/edge"
)

// everyRoute takes only names from the gateway's table, outside which nothing can be mounted, and adds the contracts' RPCs.
func everyRoute() (streams map[string]bool) {
	streams = map[string]bool{}
	for name := range edge.Permissions() {
		streams[strings.TrimPrefix(name, "/baton.v1.")] = false
	}
	protoregistry.GlobalFiles.RangeFilesByPackage("baton.v1", func(file protoreflect.FileDescriptor) bool {
		for s := range file.Services().Len() {
			service := file.Services().Get(s)
			for m := range service.Methods().Len() {
				method := service.Methods().Get(m)
				streams[string(service.Name()+"/"+method.Name())] = method.IsStreamingServer()
			}
		}
		return true
	})
	return streams
}

func TestEveryRouteWithEveryKindOfCaller(t *testing.T) {
	t.Parallel()
	c := crew{harness.Up(t, crewProject(t, "ana: {roles: [Tech]}", "gone: {}", "dora: {roles: [Tech], supervises: [north]}"), "--max-anonymous-rate", "1000"), t}
	text, err := os.ReadFile("testdata/access.txt")
	c.must(err)
	rules := map[string][]string{}
	for _, rule := range regexp.MustCompile(`(?m)^([^#\s].*?) *: (.*)$`).FindAllStringSubmatch(string(text), -1) {
		rules[rule[1]] = strings.Fields(rule[2])
	}
	tokens := map[string]string{
		"service": c.Token("flow"), "user": c.Token("ana"), "gateway": c.Token("fleet"), "operator": c.Token("operator"),
		"supervisor": c.Token("dora"), "reader": strings.TrimSpace(c.Must("operator", "token", "operator", "--read-only")),
		// These are a supervisor's, to show that neither carries her rights.
		"tracker": c.trackerToken("dora"), "app": c.appToken("dora"),
		"nobody": "", "forger": c.Token("operator") + "A", "revoked": c.issue("operator"), "deregistered": c.Token("gone"),
	}
	c.Must("operator", "revoke", "--only", tokens["revoked"])
	c.Must("operator", "users", "deregister", "gone")

	streams := everyRoute()
	// Signing out ends the tokens, so it comes last.
	const signOut = "POST /v1/sign-out"
	for _, route := range append(slices.DeleteFunc(slices.Sorted(maps.Keys(streams)), func(r string) bool { return r == signOut }), signOut) {
		allowed := slices.Concat(rules[route], rules[path.Dir(route)+"/*"])
		if len(allowed) == 0 {
			t.Errorf("%s has no rule in testdata/access.txt", route)
			continue
		}
		delete(rules, route)
		if slices.Contains(allowed, "reader") && route != signOut && !onlyReads(route) {
			t.Errorf("%s can change something, and is open to a read-only operator", route)
		}
		for _, kind := range slices.Sorted(maps.Keys(tokens)) {
			want := "let in"
			switch {
			case allowed[0] == "anyone" || slices.Contains(allowed, kind) || kind == "supervisor" && slices.Contains(allowed, "user"):
			case slices.Contains([]string{"nobody", "forger", "revoked", "deregistered"}, kind):
				want = "unauthenticated"
			default:
				want = "forbidden"
			}
			if got := c.knock(route, streams[route], tokens[kind], false); got != want {
				t.Errorf("%s, as %s: %s, want %s", route, kind, got, want)
			}
			if allowed[0] != "anyone" && !slices.Contains(allowed, "+query") {
				want = "unauthenticated"
			}
			if got := c.knock(route, streams[route], tokens[kind], true); got != want {
				t.Errorf("%s, as %s with the token in the query: %s, want %s", route, kind, got, want)
			}
		}
	}
	for route := range rules {
		if !strings.HasSuffix(route, "/*") {
			t.Errorf("there is no %s", route)
		}
	}
	if found := regexp.MustCompile(`eyJ[\w-]+\.`).FindString(c.Gateway.Output()); found != "" {
		t.Errorf("the log holds a token: %s", found)
	}
}

func onlyReads(route string) bool {
	found, err := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName("baton.v1." + strings.ReplaceAll(route, "/", ".")))
	if err != nil {
		return strings.HasPrefix(route, "GET ")
	}
	return found.Options().(*descriptorpb.MethodOptions).GetIdempotencyLevel() == descriptorpb.MethodOptions_NO_SIDE_EFFECTS
}

// knock sends an empty request. Any answer but those of the door itself means that the caller got in.
func (c crew) knock(route string, stream bool, token string, inQuery bool) string {
	method, target, isRoute := strings.Cut(route, " ")
	body, contentType := "{}", "application/json"
	if !isRoute {
		method, target = http.MethodPost, "/baton.v1."+route
	}
	if stream {
		body, contentType = "\x00\x00\x00\x00\x02{}", "application/connect+json"
	}
	target = regexp.MustCompile(`\{.*?\}`).ReplaceAllString(target, "x")
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.Gateway.URL()+target, strings.NewReader(body))
	c.must(err)
	request.Header.Set("Content-Type", contentType)
	if inQuery {
		request.URL.RawQuery = "token=" + token
	} else if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(request)
	c.must(err)
	defer response.Body.Close()
	start := make([]byte, 80) // A stream that was let in has no end.
	n, _ := io.ReadAtLeast(response.Body, start, 1)
	if stream && n > 0 && start[0] != 0 {
		rest, _ := io.ReadAll(response.Body)
		start, n = append(start[:n], rest...), n+len(rest)
	}
	switch answer := string(start[:n]); {
	case response.StatusCode == http.StatusUnauthorized, stream && strings.Contains(answer, "unauthenticated"):
		return "unauthenticated"
	case strings.Contains(answer, "this needs the token of"), strings.Contains(answer, "good for one activity alone"), strings.Contains(answer, "a tracker's token"):
		return "forbidden"
	case strings.Contains(answer, "so you can only"):
		return "finishing"
	case strings.Contains(answer, "there is no route"), response.StatusCode >= http.StatusInternalServerError,
		response.StatusCode == http.StatusMethodNotAllowed, response.StatusCode == http.StatusUnsupportedMediaType && !isRoute:
		return response.Status + " " + answer
	}
	return "let in"
}

// issue returns a new token, unlike Token.
func (c crew) issue(name string) string {
	c.t.Helper()
	issued, err := batonv1connect.NewAccessServiceClient(c.Client("operator").RPC()).IssueToken(c.t.Context(), &batonv1.IssueTokenRequest{Name: name})
	c.must(err)
	return issued.Token
}

// appToken gives a user an activity, and returns the token in its link.
func (c crew) appToken(user string) string {
	c.t.Helper()
	id := c.create("for an app", "Tech", `{"heartbeat":"3600s","app":"https://app.example/","assignTo":"`+user+`"}`)
	c.awaitOn("mine", c.Client(user), id)
	lists, err := c.Client(user).Lists(c.t.Context())
	c.must(err)
	given, err := url.ParseQuery(strings.TrimPrefix(lists.Mine[0].Context.GetApp(), "https://app.example/#"))
	c.must(err)
	return given.Get("token")
}
