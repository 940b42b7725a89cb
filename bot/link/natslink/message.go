// Package natslink carries the link between a manager and its hosts over NATS.
//
// Each host has two subjects, one for each direction, and one bucket of the
// object store. Both ends call each other with sealed messages that are repeated
// until they are answered, take effect at most once, and expire.
package natslink

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"time"

	"github.com/nats-io/nkeys"

	"wisp/bot/link"
)

// protocol rises only with a change that an older program would get wrong. A new
// field or call needs none: gob skips unknown fields, and an unknown call is refused.
const protocol = 1

// envelope is every message. Its fields keep their meaning in all versions.
type envelope struct {
	Protocol int
	ID       string // of the call
	Call     string // empty in an answer

	// The sender's process, and the time since that started.
	Run   string
	Clock time.Duration
	// A call is for one process and expires by that one's clock, so machines need not agree on the time.
	ForRun  string
	Expires time.Duration

	Body   []byte
	Object string // holds the body instead
	Size   int    // of that object

	Failure string
	Cause   string // a key of causes
}

// causes are the errors that keep their identity across the link.
var causes = map[string]error{
	"busy": link.ErrBusy, "full": link.ErrFull, "name taken": link.ErrNameTaken, "offline": link.ErrOffline,
	"closing": link.ErrClosing, "no game": link.ErrNoGame, "no lobby": link.ErrNoLobby,
	"restarted": errRestarted, "unreachable": errSilent,
}

var (
	errSilent    = failure{link.ErrUnreachable.Error(), link.ErrUnreachable}
	errRestarted = failure{"the other machine has restarted", link.ErrUnreachable}
)

// failure is an error of the other end.
type failure struct {
	text  string
	cause error
}

func (f failure) Error() string { return f.text }
func (f failure) Unwrap() error { return f.cause }

func failed(err error) envelope {
	e := envelope{Failure: err.Error()}
	for name, cause := range causes {
		if errors.Is(err, cause) {
			e.Cause = name
		}
	}
	return e
}

// trailed is a value with bytes that follow its gob, since gob would copy them twice at each end.
type trailed interface{ trail() *[]byte }

// encode uses gob because names and chat need not be UTF-8.
func encode[T any](value T) ([]byte, error) {
	var b bytes.Buffer
	err := gob.NewEncoder(&b).Encode(value)
	if t, ok := any(&value).(trailed); ok {
		b.Write(*t.trail())
	}
	return b.Bytes(), err
}

func decode[T any](data []byte) (value T, err error) {
	unread := bytes.NewBuffer(data)
	err = gob.NewDecoder(unread).Decode(&value)
	if t, ok := any(&value).(trailed); ok {
		*t.trail() = unread.Bytes()
	}
	return value, err
}

// secret is all that makes a host, or the manager, who it is.
type secret []byte

func newSecret() secret { return secret(rand.Text()) }

func (s secret) derive(purpose string) []byte {
	mac := hmac.New(sha256.New, s)
	mac.Write([]byte(purpose))
	return mac.Sum(nil)
}

// user gives the key with which its holder logs on to NATS.
func (s secret) user() (public string, sign func([]byte) ([]byte, error)) {
	pair, _ := nkeys.FromRawSeed(nkeys.PrefixByteUser, s.derive("nats user")) // fails only on a seed of another length
	public, _ = pair.PublicKey()
	return public, pair.Sign
}

// seal protects what travels on one subject. Permissions alone would not do: a client may
// name any subject for JetStream's replies, and so have the server publish its bytes there.
func (s secret) seal(subject string) cipher.AEAD {
	block, _ := aes.NewCipher(s.derive(subject)) // fails only on a key of another length
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}

func upSubject(host string) string   { return "wisp.up." + host }
func downSubject(host string) string { return "wisp.down." + host }
func inboxPrefix(host string) string { return "wisp.inbox." + host }
func bucketName(host string) string  { return "wisp-" + host }
