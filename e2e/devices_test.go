package e2e

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/e2e/harness"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

func TestHeartbeatsOverHTTP(t *testing.T) {
	t.Parallel()
	c := crew{harness.Up(t, crewProject(t, "ana: {devices: [van-2]}", `ben: {devices: ["0612"]}`)), t}
	ana, ben, fleet := c.Token("ana"), c.Token("ben"), c.Token("fleet")
	if output := c.Gateway.Output(); strings.Contains(output, " connect to ") {
		t.Errorf("a port is open unasked: %s", output)
	}

	const post = "POST /v1/heartbeats"
	c.expect(ana, post, `{"device":"van-2","battery":64,"lat":52.09,"lon":5.12,"network":"wifi"}`, http.StatusAccepted, `{"accepted":1}`)
	c.expect(ana, post, `{"battery":640,"lat":152,"lon":5,"network":"Cellular"}`, http.StatusAccepted, `"battery must be a percentage`)
	c.awaitContext("ana", `"battery":64,"lat":52.09,"lon":5.12,"network":"cellular"`)
	c.expect(ana, post, `{"user":"ben"}`, http.StatusForbidden, "only for that user")
	c.expect(ana, post, `{"device":"0612"}`, http.StatusForbidden, "another user's")
	c.expect(c.Token("flow"), post, `{}`, http.StatusForbidden, "forbidden")
	c.expect("", post+"?token="+ana, `{}`, http.StatusUnauthorized, "")
	c.expect(fleet, post, `{"device":"stray"}`, http.StatusNotFound, "no user has a device")
	c.expect(fleet, post, `[{"device":"stray"},{"device":"van-2","battery":63}]`, http.StatusAccepted, `"accepted":1,"refused":[{"path":"[0].device"`)
	c.awaitContext("ana", `"battery":63,`)
	c.must(c.Client("fleet").Report(t.Context(), &batonv1.Heartbeat{User: "ana", Battery: new(62.0)}, &batonv1.Heartbeat{Device: "0612", Battery: new(9.0)}))
	c.awaitContext("ana", `"battery":62,`)
	c.awaitContext("ben", `"battery":9,`)

	for _, tracker := range []struct{ token, route, body, answer, context string }{
		{ben, "POST /owntracks?device=0612", `{"_type":"location","lat":1.5,"lon":2.5,"batt":"11","conn":"m","inregions":["yard"]}`,
			`[]`, `"battery":11,"lat":1.5,"lon":2.5,"network":"cellular","places":["yard"]`},
		{"", "GET /osmand?id=0612&lat=3.5&lon=4.5&batt=12&token=" + ben, ``, ``, `"battery":12,"lat":3.5,"lon":4.5`},
		{ben, "POST /osmand", `id=0612&lat=5.5&lon=6.5&batt=13`, ``, `"battery":13,"lat":5.5,"lon":6.5`},
		{ben, "POST /osmand", `{"device_id":"0612","location":{"coords":{"latitude":7.5,"longitude":8.5},"battery":{"level":0.14}}}`,
			``, `"battery":14,"lat":7.5,"lon":8.5`},
		{fleet, "POST /traccar", `{"device":{"uniqueId":"0612"},"position":{"latitude":9.5,"longitude":10.5,"attributes":{"batteryLevel":15,"battery":3.7}}}`,
			``, `"battery":15,"lat":9.5,"lon":10.5`},
		{ben, "POST /overland", `{"locations":[{"geometry":{"type":"Point","coordinates":[12.5,11.5]},"properties":{"device_id":"0612","battery_level":0.16}}]}`,
			`{"result":"ok"}`, `"battery":16,"lat":11.5,"lon":12.5`},
		// A tracker would send these again for ever if they were refused.
		{ben, "POST /overland", `<html>`, `{"result":"ok"}`, `"battery":16,`},
		{ana, "GET /osmand?id=0612&batt=99", ``, ``, `"battery":16,`},
	} {
		c.expect(tracker.token, strings.Replace(tracker.route, " ", " /v1/heartbeats", 1), tracker.body, http.StatusOK, tracker.answer)
		c.awaitContext("ben", tracker.context)
	}
}

func (c crew) awaitContext(user, want string) {
	c.t.Helper()
	harness.Eventually(c.t, func() error {
		if me := c.expect(c.Token(user), "GET /v1/me", "", http.StatusOK, ""); !strings.Contains(me, want) {
			return fmt.Errorf("%s lacks %s", me, want)
		}
		return nil
	})
}

func TestDevicesOverMQTTAndNATS(t *testing.T) {
	t.Parallel()
	project := crewProject(t, "ana: {roles: [Tech]}", "ben: {roles: [Tech]}", "cy: {roles: [Tech], devices: [van-7]}", "dee: {roles: [Tech]}")
	c := crew{harness.Up(t, project, "--mqtt-listen", "127.0.0.1:0", "--nats-listen", "127.0.0.1:0"), t}
	const depot, harbour = `"lat":52.09,"lon":5.12`, `"lat":51.91,"lon":4.48`
	workAt := func(key, place, more string) string {
		return c.create(key, "Tech", `{"heartbeat":"3600s","at":{`+place+`}`+more+`}`)
	}

	// OwnTracks moves people, and their offers follow.
	ana, ben := c.dialMQTT("ana"), c.dialMQTT("ben")
	locate := func(phone mqtt.Client, user, place string) {
		message := fmt.Sprintf(`{"_type":"location","tid":"xx",%s,"batt":80,"conn":"m","tst":%d}`, place, time.Now().Unix())
		c.must(finished(phone.Publish("owntracks/"+user+"/phone", 1, true, message)))
	}
	locate(ana, "ana", depot)
	locate(ben, "ben", harbour)
	c.awaitOn("at hand", c.Client("ana"), workAt("first at the depot", depot, ""))
	c.awaitOn("at hand", c.Client("ben"), workAt("first at the harbour", harbour, ""))
	offeredOnlyTo := func(user, id string) {
		t.Helper()
		c.awaitOn("at hand", c.Client(user), id)
		found, err := c.activities("operator").GetActivity(t.Context(), &batonv1.GetActivityRequest{Id: id})
		if offered := found.GetActivity().GetOffered(); err != nil || len(offered) != 1 {
			t.Errorf("work near %s is offered to %v: %v", user, offered, err)
		}
	}
	atDepot, atHarbour := workAt("depot", depot, ""), workAt("harbour", harbour, "")
	offeredOnlyTo("ana", atDepot)
	offeredOnlyTo("ben", atHarbour)
	locate(ana, "ana", harbour)
	locate(ben, "ben", depot)
	c.awaitOn("at hand", c.Client("ana"), atHarbour)
	c.awaitOn("at hand", c.Client("ben"), atDepot)
	offeredOnlyTo("ben", workAt("depot, later", depot, ""))

	// A device gateway reports over NATS, and is answered once the report is stored.
	fleet, err := nats.Connect(c.Gateway.Await(`NATS clients connect to (\S+)\n`),
		nats.Token(c.Token("fleet")), nats.CustomInboxPrefix("_INBOX.fleet"), nats.Timeout(harness.Patience))
	c.must(err)
	defer fleet.Close()
	asked := make(chan string, 16)
	_, err = fleet.Subscribe("baton.report-now.fleet", func(m *nats.Msg) { asked <- string(m.Data) })
	c.must(err)
	binary, err := proto.Marshal(&batonv1.Heartbeats{Heartbeats: []*batonv1.Heartbeat{{Device: "van-7", Battery: new(41.0)}}})
	c.must(err)
	for subject, body := range map[string][]byte{"baton.heartbeats.fleet": []byte(`[{"device":"van-7","network":"wired"}]`), "baton.heartbeats.fleet.protobuf": binary} {
		if answer, err := fleet.Request(subject, body, harness.Patience); err != nil || string(answer.Data) != `{"accepted":1}` {
			t.Fatalf("%s is answered with %v, %v", subject, answer, err)
		}
	}
	c.awaitContext("cy", `"battery":41,"network":"wired"`)
	c.must(finished(ana.Publish("baton/heartbeats/ana", 1, false, `{"formFactor":"tablet"}`)))
	c.awaitContext("ana", `"formFactor":"tablet"`)

	// When a holder goes silent, those who might take over are asked for a report, each in the way it connects.
	c.must(finished(ben.Subscribe("owntracks/ben/phone/cmd", 1, func(_ mqtt.Client, m mqtt.Message) { asked <- string(m.Payload()) })))
	watching := make(chan struct{}, 1)
	go func() {
		for news, err := range c.Client("ana").WatchLists(t.Context()) {
			if err == nil && news.ReportNow {
				asked <- "ana's app"
			}
			select {
			case watching <- struct{}{}:
			default:
			}
		}
	}()
	<-watching
	dropped := workAt("dropped", depot, `,"assignTo":"dee","offline":"0.1s"`)
	c.awaitOn("mine", c.Client("dee"), dropped)
	c.act("dee", dropped, batonv1.Action_ACTION_START, "")
	waiting := map[string]bool{`{"user":"cy"}`: true, `{"_type":"cmd","action":"reportLocation"}`: true, "ana's app": true}
	for deadline := time.After(harness.Patience); len(waiting) > 0; {
		select {
		case request := <-asked:
			delete(waiting, request)
		case <-deadline:
			t.Fatalf("these requests never came: %v", waiting)
		}
	}
}

func (c crew) dialMQTT(user string) mqtt.Client {
	c.t.Helper()
	client := mqtt.NewClient(mqtt.NewClientOptions().AddBroker("tcp://" + c.Gateway.Await(`MQTT devices connect to (\S+)\n`)).
		SetProtocolVersion(4).SetUsername(user).SetPassword(c.Token(user)).SetAutoReconnect(false))
	c.t.Cleanup(func() { client.Disconnect(0) })
	c.must(finished(client.Connect()))
	return client
}

func finished(token mqtt.Token) error {
	if !token.WaitTimeout(harness.Patience) {
		return context.DeadlineExceeded
	}
	return token.Error()
}
