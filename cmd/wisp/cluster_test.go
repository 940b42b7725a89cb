//go:build unix

package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bnet/practice"
	"wisp/maps/mapgen"
	"wisp/w3gs/client"
)

const managerConfig = `
[web]
listen = %q

[host]
listen = "127.0.0.1:0"
countdown = "0s"

[[realm]]
name = "practice"
address = %q
create_accounts = true
account = { name = "chief", password = "pw" }

[cluster]
role = %q
%s

[[cluster.region]]
name = "eu"

[[cluster.region]]
name = "sa"
fallback = ["eu"]
`

const nodeConfig = `
server_name: %q
listen: %q
jetstream { store_dir: "store" }
tls { cert_file: "tls.pem", key_file: "tls.pem", timeout: 10 }
cluster { name: "test", listen: %q, routes: [%s], no_advertise: true }
authorization { include "users.conf" }
`

// deployment is a manager and its hosts, each a process, around a practice realm on loopback.
type deployment struct {
	t       *testing.T
	realm   string
	site    string
	manager *machine
	hosts   map[string]*machine
	nodes   []*machine // of an outside NATS cluster
	cable   cable      // between sa1 and NATS
	guests  int
	played  []string
}

func deploy(t *testing.T, role string, nodes int, hosts ...string) *deployment {
	if nodes > 0 && os.Getenv("WISP_NATS_SERVER") == "" {
		t.Skip("run make test-outside-nats")
	} else if nodes == 0 && os.Getenv("WISP_TEST_CLUSTER") == "" {
		t.Skip("run make test-cluster")
	}
	t.Parallel()
	realm, stop, err := servePractice(practice.Options{NoQuota: true, NoWatch: true})
	require.NoError(t, err)
	t.Cleanup(stop)
	d := &deployment{t: t, realm: realm, site: freeAddress(t), hosts: map[string]*machine{}, manager: newMachine(t, "manager", "logged on", "wisp", "run")}
	var direct, cabled []string
	for range max(nodes, 1) {
		direct = append(direct, freeAddress(t))
		cabled = append(cabled, d.cable.lead(t, direct[len(direct)-1]))
	}
	for file, addresses := range map[string][]string{"wisp.toml": direct, "cabled.toml": cabled} {
		reach := fmt.Sprintf("listen = %q\naddress = %q", direct[0], addresses[0])
		if nodes > 0 {
			reach = fmt.Sprintf("ca_file = 'tls.pem'\nservers = ['tls://%s']", strings.Join(addresses, "', 'tls://"))
		}
		d.manager.write(file, fmt.Sprintf(managerConfig, d.site, realm, role, reach))
	}
	certificate := selfSigned(t)
	d.manager.write("tls.pem", certificate)
	d.manager.write("maps/duel.w3x", string(mapgen.Generate(mapgen.Spec{Teams: []int{2, 2}, Padding: 100 << 10})))
	for _, name := range hosts {
		d.invite(name)
	}
	d.manager.wisp("admin", "ban", "Troll", "maphack")
	d.startNodes(direct[:nodes], certificate)
	d.manager.start()
	for _, h := range d.hosts {
		h.start()
	}
	for name, h := range d.hosts {
		d.manager.shows(name+` \(..\): games 0, free 2`, "admin", "hosts")
		h.logs("list=access")
	}
	return d
}

// invite sets a host up from what the manager prints, with a second account and ports on loopback.
func (d *deployment) invite(name string) {
	from := "wisp.toml"
	if name == "sa1" {
		from = "cabled.toml"
	}
	h := newMachine(d.t, name, "wisp is running", "wisp", "run", "--log-level", "debug")
	h.write("wisp.toml", d.manager.wisp("cluster", "invite", "-c", from, "--region", name[:2])+fmt.Sprintf(
		"[[realm.host_accounts]]\nname = '%s-b'\npassword = 'pw'\n[host]\nlisten = %q\ncountdown = '0s'\n", name, freeAddress(d.t)))
	d.hosts[name] = h
}

func (d *deployment) startNodes(addresses []string, certificate string) {
	var routes []string
	for range addresses {
		routes = append(routes, freeAddress(d.t))
	}
	for i, address := range addresses {
		node := newMachine(d.t, "nats", "Server is ready", os.Getenv("WISP_NATS_SERVER"), "-c", "nats.conf")
		node.write("tls.pem", certificate)
		node.write("users.conf", d.manager.wisp("cluster", "users"))
		node.write("nats.conf", fmt.Sprintf(nodeConfig, fmt.Sprint("node", i), address, routes[i], `"nats://`+strings.Join(routes, `", "nats://`)+`"`))
		node.start()
		d.nodes = append(d.nodes, node)
	}
	if len(d.nodes) > 0 {
		d.nodes[0].logs("metadata leader")
	}
}

func (d *deployment) guest() *guest {
	d.guests++
	return newGuest(d.t, d.realm, fmt.Sprint("player", d.guests))
}

// lobby has a new player ask for one and join it.
func (d *deployment) lobby(command, name, host string) *guest {
	d.t.Helper()
	owner := d.guest()
	owner.whisper(command + " " + name)
	owner.hears("Hosted")
	cmp.Or(d.hosts[host], d.manager).logs("lobby open.*" + name)
	owner.join(name)
	return owner
}

// fill adds a player who has never been seen, and starts the game.
func (d *deployment) fill(owner *guest, name string) match {
	d.t.Helper()
	m := match{owner, d.guest()}
	m[1].join(name)
	require.NoError(d.t, m[1].realm.NotifyJoin(m[1].ctx(), name))
	m.start()
	d.played = append(d.played, name)
	return m
}

// game's owner proves their name by a whisper to the manager alone: the realm is never told where they are.
func (d *deployment) game(command, name, host string) match {
	d.t.Helper()
	owner := d.lobby(command, name, host)
	d.manager.shows(name, "admin", "where", owner.name)
	owner.whisper("sc")
	return d.fill(owner, name)
}

func (d *deployment) page(path string) string {
	response, err := http.Get("http://" + d.site + path)
	require.NoError(d.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(d.t, err)
	return string(text)
}

func (d *deployment) stored(name string) {
	d.t.Helper()
	d.manager.shows(name, "games", "list")
}

// checkRecords waits until every outbox is empty, after which no result can come again.
func (d *deployment) checkRecords() {
	for name, h := range d.hosts {
		require.Eventually(d.t, func() bool {
			waiting, err := filepath.Glob(filepath.Join(h.dir, "wisp-data", "*", "*.journal"))
			return err == nil && len(waiting) == 0
		}, clusterPatience, demoPoll, "results wait on %s", name)
		assert.NoFileExists(d.t, filepath.Join(h.dir, "wisp-data", "wisp.db"))
	}
	var games []struct {
		ID   int
		Name string
	}
	require.NoError(d.t, json.Unmarshal([]byte(d.manager.wisp("games", "list", "--json")), &games))
	var names []string
	for _, game := range games {
		names = append(names, game.Name)
		var shown struct{ Replay string }
		require.NoError(d.t, json.Unmarshal([]byte(d.manager.wisp("games", "show", fmt.Sprint(game.ID), "--json")), &shown))
		assert.Contains(d.t, d.manager.wisp("replay", "inspect", shown.Replay), game.Name)
	}
	assert.ElementsMatch(d.t, d.played, names, "every game is stored exactly once")
}

func (d *deployment) loseTheManager(running match) {
	owner := d.lobby("!pub", "orphan", "eu1")
	require.NoError(d.t, owner.realm.NotifyJoin(owner.ctx(), "orphan"))
	d.manager.kill()
	running.finish()
	troll := newGuest(d.t, d.realm, "Troll")
	troll.knock("orphan")
	troll.until(func(p *client.Player) bool { return p.Phase() == client.Refused || troll.heardOf("maphack")(p) })
	d.fill(owner, "orphan").finish()
	d.manager.start()
	d.stored("orphan")
}

func (d *deployment) loseAHost(running match) {
	d.manager.shows(`eu1 \(eu\): games 0.*eu2 \(eu\): games 1`, "admin", "hosts")
	d.manager.wisp("admin", "ds", "eu1")
	d.lobby("!pub", "doomed", "eu2")
	d.hosts["eu2"].kill()
	d.manager.shows(`eu2 \(eu\): down`, "admin", "hosts")
	d.manager.shows(`lobbies 0, games 1`, "admin", "status")
	d.manager.shows(`!pubeu: hosts 0.*\n!pubsa: hosts 1, free accounts 2, games 1`, "admin", "regions")
	assert.Regexp(d.t, `eu1 · eu · 0 open · drained.*eu2 · eu · offline.*sa1 · sa · 1 open`, d.page("/"))

	waiting := d.guest()
	waiting.whisper("!pub queued")
	waiting.hears("number 1 in the queue")
	elsewhere := d.guest()
	elsewhere.whisper("!pubsa unhindered")
	elsewhere.hears("Hosted")
	elsewhere.whisper("!unhost")
	elsewhere.hears("Closed")

	d.hosts["eu2"].start()
	running.reconnect()
	waiting.hears("Hosted")
	d.manager.shows(`lobbies 1, games 2`, "admin", "status")
	waiting.whisper("!unhost")
	waiting.hears("Closed")
	running.finish()
	d.manager.wisp("admin", "es", "eu1")
}

func (d *deployment) loseTheLink(running match) {
	d.cable.setCut(true)
	running.finish()
	d.manager.shows(`sa1 \(sa\): down`, "admin", "hosts")
	d.game("!pubsa", "fallback", "eu1").finish()
	d.cable.setCut(false)
	d.stored("third")
}

func TestClusterWithTheEmbeddedServer(t *testing.T) {
	d := deploy(t, "manager", 0, "eu1", "eu2", "sa1")
	first, second, third := d.game("!pub", "first", "eu1"), d.game("!pubeu", "second", "eu2"), d.game("!pubsa", "third", "sa1")
	d.loseTheManager(first)
	d.loseAHost(second)
	d.loseTheLink(third)
	d.checkRecords()
}

func TestClusterOnThreeOutsideNodes(t *testing.T) {
	d := deploy(t, "manager", 3, "eu1", "eu2", "sa1")
	first, second := d.game("!pub", "first", "eu1"), d.game("!pubsa", "second", "sa1")
	for _, node := range d.nodes {
		node.kill()
	}
	first.finish()
	for _, node := range d.nodes {
		node.start()
	}
	d.stored("first")

	d.nodes[0].kill()
	second.finish()
	d.stored("second")
	d.manager.shows(`eu1 \(eu\): games 0.*eu2 \(eu\): games 0`, "admin", "hosts")
	d.manager.wisp("admin", "ds", "eu1")
	d.game("!pub", "third", "eu2").finish() // its first need of the map
	d.checkRecords()
}

func TestClusterUpgradesAndRevokes(t *testing.T) {
	for _, role := range []string{"manager", "both"} {
		t.Run(role, func(t *testing.T) {
			d := deploy(t, role, 0, "sa1")
			games := []match{d.game("!pubsa", "remote", "sa1")}
			if role == "both" {
				games = append(games, d.game("!pub", "athome", "local"))
			}
			d.hosts["sa1"].wisp("upgrade")
			assert.NotContains(t, d.hosts["sa1"].output(), "the manager is away", "the dry run leaves the link alone")
			d.manager.wisp("upgrade")
			d.manager.shows(`sa1 \(sa\): games 1`, "admin", "hosts")
			for _, game := range games {
				game.finish()
			}
			d.stored("remote")
			if role == "both" {
				d.stored("athome")
			}
			d.checkRecords()

			d.manager.wisp("cluster", "revoke", "sa1")
			d.hosts["sa1"].logs("NATS refuses these credentials")
			assert.NotContains(t, d.manager.wisp("admin", "hosts"), "sa1")
			assert.NoError(t, d.hosts["sa1"].stop())
			assert.NoError(t, d.manager.stop())
		})
	}
}

func TestClusterKeepsOneAutohostedLobbyAndRatingsThroughAnOutage(t *testing.T) {
	d := deploy(t, "manager", 0, "eu1")
	config, err := os.ReadFile(filepath.Join(d.manager.dir, "wisp.toml"))
	require.NoError(t, err)
	d.manager.write("wisp.toml", string(config)+"[[autohost]]\nname = 'auto'\nmap = 'duel'\n[[league]]\nname = 'duels'\nkind = 'w3mmd'\nmaps = ['duel']\n")
	d.manager.kill()
	d.manager.start()
	d.hosts["eu1"].logs(`(?s)list=ratings.*list=ratings`)
	d.hosts["eu1"].logs("lobby open")
	d.manager.kill()

	stranger := d.guest()
	stranger.join("auto #1")
	stranger.until(stranger.heardOf("rated in duels, where you have 1"))
	d.manager.start()
	d.manager.shows(`lobbies 1, games 0`, "admin", "status")
	d.manager.wisp("admin", "pub", "another")
	d.manager.shows(`lobbies 2, games 0`, "admin", "status")
	assert.NotContains(t, d.hosts["eu1"].output(), "auto #2")
}
