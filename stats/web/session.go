package web

import (
	"crypto/rand"
	"errors"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"wisp/stats"
)

const (
	// LoginLife is how long a link from LoginLink works.
	LoginLife   = 5 * time.Minute
	sessionLife = 12 * time.Hour
	cookieName  = "wisp_session"
	// codeLength gives 50 bits. The game's chat cannot be clicked or copied, so a code must be easy to type.
	codeLength   = 10
	sessionsKept = 1024

	guessBurst   = 10
	guessEvery   = 6 * time.Second
	guessersKept = 10_000
)

var (
	errWrongCode   = failure{http.StatusUnauthorized, "That code or token is wrong, used or expired. Whisper !login to the bot for a new one."}
	errManyGuesses = failure{http.StatusTooManyRequests, "Too many wrong codes. Wait a minute."}
)

// session is an admin's sign-in, or a code that will begin one.
type session struct {
	who     stats.Identity
	until   time.Time
	token   string // the hash of the one that began it, if any
	message atomic.Pointer[message]
}

// message tells an admin, on the next page, what came of an action.
type message struct {
	Text   string
	Failed bool
}

// sessions are kept in memory by the hash of their secret, and end with the process.
type sessions struct {
	codes, open *lru.Cache[string, *session]
}

func newLRU[K comparable, V any](size int) *lru.Cache[K, V] {
	cache, _ := lru.New[K, V](size) // fails only on a size below 1
	return cache
}

func newSessions() *sessions {
	return &sessions{newLRU[string, *session](sessionsKept), newLRU[string, *session](sessionsKept)}
}

// LoginLink gives an address that signs an admin in, once and within LoginLife.
func (s *Site) LoginLink(who stats.Identity) string {
	code := rand.Text()[:codeLength]
	s.sessions.codes.Add(hashOf(code), &session{who: who, until: time.Now().Add(LoginLife)})
	return s.base.String() + "/admin/login?code=" + code
}

// loginForm spends no code, since chat programs and browsers fetch links unasked.
func loginForm(r *request) (string, error) {
	r.header.Set("Cache-Control", "no-store")
	return r.query.Get("code"), nil
}

func (s *Site) signIn(r *request) (reply, error) {
	secret := strings.TrimSpace(r.PostFormValue("code"))
	begun := &session{until: time.Now().Add(sessionLife)}
	err := s.guesses.check(s.clientOf(r), func() (ok bool) {
		if strings.HasPrefix(secret, tokenPrefix) {
			begun.token = hashOf(secret)
			begun.who, ok = s.cfg.Tokens.holder(begun.token)
			return ok
		}
		hash := hashOf(strings.ToUpper(secret))
		code, ok := s.sessions.codes.Get(hash)
		if ok {
			begun.who = code.who
		}
		return ok && s.sessions.codes.Remove(hash) && time.Now().Before(code.until)
	})
	if err == nil {
		err = s.requireAdmin(begun.who)
	}
	if err != nil {
		return reply{}, err
	}
	id := rand.Text()
	s.sessions.open.Add(hashOf(id), begun)
	s.setCookie(r, id, sessionLife)
	s.cfg.Log.Info("admin signed in to the site", "realm", begun.who.Realm, "admin", begun.who.Name)
	return r.redirect(s.base.Path + "/admin"), nil
}

func (s *Site) signOut(r *request) (reply, error) {
	if cookie, err := r.Cookie(cookieName); err == nil {
		s.sessions.open.Remove(hashOf(cookie.Value))
	}
	s.setCookie(r, "", -time.Second)
	return r.redirect(s.base.Path + "/"), nil
}

func (s *Site) setCookie(r *request, value string, life time.Duration) {
	r.header.Add("Set-Cookie", (&http.Cookie{
		Name: cookieName, Value: value, Path: s.base.Path + "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: s.base.Scheme == "https",
	}).String())
}

// sessionOf checks the rights anew each time, so that a dismissed admin or a revoked token is out at once.
func (s *Site) sessionOf(r *request) *session {
	cookie, err := r.Cookie(cookieName)
	if err != nil {
		return nil
	}
	found, ok := s.sessions.open.Get(hashOf(cookie.Value))
	if ok && found.token != "" {
		_, ok = s.cfg.Tokens.holder(found.token)
	}
	if !ok || !time.Now().Before(found.until) || !s.cfg.Bot.IsAdmin(found.who) {
		return nil
	}
	return found
}

func (s *Site) requireAdmin(who stats.Identity) error {
	if !s.cfg.Bot.IsAdmin(who) {
		return failure{http.StatusForbidden, "Only admins may do that."}
	}
	return nil
}

// bearer is the admin whose token a program has sent.
func (s *Site) bearer(r *request) (who stats.Identity, err error) {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	err = s.guesses.check(s.clientOf(r), func() (ok bool) {
		who, ok = s.cfg.Tokens.holder(hashOf(secret))
		return ok && strings.EqualFold(scheme, "Bearer")
	})
	if err == nil {
		return who, s.requireAdmin(who)
	}
	r.header.Set("WWW-Authenticate", "Bearer")
	if errors.Is(err, errWrongCode) {
		err = failure{http.StatusUnauthorized, "Send a token from `wisp token create` as Authorization: Bearer TOKEN."}
	}
	return who, err
}

// clientOf follows X-Forwarded-For back through the trusted proxies. An IPv6 client is its /64.
func (s *Site) clientOf(r *request) netip.Addr {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // all peers without an address count as one
	client := peer.Addr().Unmap()
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		earlier, err := netip.ParseAddr(strings.TrimSpace(hop))
		if err != nil || !slices.ContainsFunc(s.proxies, func(p netip.Prefix) bool { return p.Contains(client) }) {
			break
		}
		client = earlier.Unmap()
	}
	if client.Is6() {
		return netip.PrefixFrom(client, 64).Masked().Addr()
	}
	return client
}

// guesses limits each client's wrong codes and tokens.
type guesses struct {
	mu       sync.Mutex
	byClient *lru.Cache[netip.Addr, *rate.Limiter]
}

func newGuesses() *guesses {
	return &guesses{byClient: newLRU[netip.Addr, *rate.Limiter](guessersKept)}
}

// check calls right unless the client has been wrong too often.
func (g *guesses) check(client netip.Addr, right func() bool) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	limit, known := g.byClient.Get(client)
	if known && limit.Tokens() < 1 {
		return errManyGuesses
	} else if right() {
		return nil
	} else if !known {
		limit = rate.NewLimiter(rate.Every(guessEvery), guessBurst)
		g.byClient.Add(client, limit)
	}
	limit.Allow()
	return errWrongCode
}
