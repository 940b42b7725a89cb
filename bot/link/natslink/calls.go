package natslink

import (
	"time"

	"wisp/bot/link"
	"wisp/stats"
)

const (
	defaultBeat = time.Second
	// silentBeats without a word make either end give the other up.
	silentBeats = 5
)

// The manager's calls of a host.
var (
	openCall   = procedure[opening, link.Status]{name: "open"}
	unhostCall = procedure[string, none]{name: "unhost"}
	orderCall  = procedure[ordering, none]{name: "order"}
	proveCall  = procedure[link.Proof, none]{name: "prove"}
)

// A host's calls of the manager.
var (
	announceCall = procedure[announcement, receipt]{name: "announce"}
	lookupCall   = procedure[link.Joiner, link.Profile]{name: "lookup"}
	askCall      = procedure[link.Question, []string]{name: "ask"}
	deedCall     = procedure[deed, []string]{name: "deed"}
	reportCall   = procedure[report, none]{name: "report", bulkQuestion: true}
	bucketCall   = procedure[none, none]{name: "bucket"}
	mapCall      = procedure[digest, []byte]{name: "map", bulkAnswer: true}
	accessCall   = procedure[none, []byte]{name: "access", bulkAnswer: true}
	ratingsCall  = procedure[none, []byte]{name: "ratings", bulkAnswer: true}
)

type opening struct {
	ID      string
	Request link.Request
	Map     mapCard
}

type ordering struct {
	Key   string
	Order link.Order
}

// announcement is a host's heartbeat.
type announcement struct {
	Run      string
	Sequence uint64
	Load     link.Load
	// Games are all of the host's, or those that changed since the last announcement.
	Whole bool
	Games []link.Status
}

type receipt struct {
	WantWhole bool
	// Abandoned are openings that the manager gave up on. Nobody has been told of their lobbies.
	Abandoned       []string
	Access, Ratings digest
}

type report struct {
	Game   stats.Game
	replay []byte
}

func (r *report) trail() *[]byte { return &r.replay }
