package practice

import (
	"math/rand/v2"
	"regexp"
	"time"

	"wisp/bnet/auth"
	"wisp/bnet/bncs"
)

var (
	validName = regexp.MustCompile(`^[-_\[\]A-Za-z0-9]{2,15}$`)
	// clearPassword matches a verifier field that holds a password and no verifier.
	clearPassword = regexp.MustCompile(`^([ -~]{0,15})\x00+$`)
)

type account struct {
	name           string
	hash           *[20]byte // nil if the account was made with a real verifier
	salt, verifier [32]byte
	language       *language // nil until /lang sets one
	friends        []*account
	lastLogon      time.Time
	online         *client
}

func newAccount(name, password string, salt [32]byte) *account {
	return &account{
		name:     name,
		hash:     new(auth.XSHA1([]byte(auth.Lower(password)))),
		salt:     salt,
		verifier: auth.Verifier(name, password, salt),
	}
}

// attempt is a logon that waits for its proof.
type attempt struct {
	account   *account
	clientKey [32]byte
	nls       auth.NLSServer
}

func (s *Server) account(name string) *account { return s.accounts[auth.Lower(name)] }

func (s *Server) createAccount(p bncs.AccountCreate) (status uint32) {
	switch {
	case s.options.NoNewAccounts || len(s.accounts) >= maxAccounts || s.account(p.Name) != nil:
		return bncs.CreateRefused
	case !validName.MatchString(p.Name):
		return bncs.CreateBadName
	}
	made := &account{name: p.Name, salt: p.Salt, verifier: p.Verifier}
	if password := clearPassword.FindSubmatch(p.Verifier[:]); password != nil {
		made = newAccount(p.Name, string(password[1]), p.Salt)
	}
	s.accounts[auth.Lower(p.Name)] = made
	s.log.Info("account created", "name", p.Name)
	return bncs.CreateMade
}

func (c *client) greet(p bncs.AuthInfo) {
	c.product, c.country = p.Product, p.CountryCode
	c.ping()
	c.send(bncs.AuthInfoReply{
		LogonType:   2,
		ServerToken: rand.Uint32(),
		MPQName:     "IX86ver1.mpq",
		Formula:     "A=3845581634 B=880823580 C=1363937103 4 A=A-S B=B-C C=C-A A=A-B",
		Signature:   make([]byte, 128),
	})
}

func (c *client) challenge(p bncs.AccountLogon) {
	c.attempt = nil
	a := c.server.account(p.Name)
	if a == nil {
		c.send(bncs.AccountLogonReply{Status: bncs.LogonRefused})
		return
	}
	nls := auth.NLSServer{Name: p.Name, Salt: a.salt, Verifier: a.verifier, Secret: auth.Random()}
	c.attempt = &attempt{account: a, clientKey: p.ClientKey, nls: nls}
	c.send(bncs.AccountLogonReply{Status: bncs.LogonAccepted, Salt: a.salt, ServerKey: nls.PublicKey()})
}

func (c *client) checkProof(p bncs.LogonProof) {
	serverProof, ok := c.attempt.verify(p.Proof)
	if !ok {
		c.send(bncs.LogonProofReply{Status: bncs.ProofWrong})
		return
	}
	c.send(bncs.LogonProofReply{Status: bncs.ProofNoEmail, Proof: serverProof})
	c.logOn(c.attempt.account, c.attempt.nls.Name)
}

func (a *attempt) verify(proof [20]byte) (serverProof [20]byte, ok bool) {
	if a == nil {
		return serverProof, false
	}
	if hash := a.account.hash; hash != nil && *hash == proof {
		return serverProof, true
	}
	return a.nls.Verify(a.clientKey, proof)
}

func (c *client) logOn(a *account, typedName string) {
	if earlier := a.online; earlier != nil {
		earlier.hangUp()
		earlier.logOff()
	}
	c.account, c.name = a, typedName
	a.online, a.lastLogon = c, time.Now()
	c.server.log.Info("logged on", "name", c.name, "from", c.gameAddr.Addr())
	c.notify("has entered " + ServerName + ".")
}

func (c *client) logOff() {
	if c.account == nil {
		return
	}
	c.leaveChannel()
	c.notifyFriends("has left " + ServerName + ".")
	c.notifyWatchers("has left " + ServerName) // PvPGN leaves out this full stop
	c.leaveGame()
	c.server.log.Info("logged off", "name", c.name)
	c.account.online, c.account = nil, nil
}
