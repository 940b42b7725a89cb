package practice_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bnet/auth"
	"wisp/bnet/bncs"
)

func TestAccountNamesAreCheckedAndUniqueIgnoringCase(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		u, name := r.connect(), r.unique("[A-_9]")
		assert.EqualValues(t, bncs.CreateMade, u.create(name, password))
		assert.EqualValues(t, bncs.CreateRefused, u.create(strings.ToLower(name), password))
		for _, bad := range []string{"a", "two words", "dot.ted", "Лига", strings.Repeat("n", 16)} {
			assert.EqualValues(t, bncs.CreateBadName, u.create(bad, password), bad)
		}
	})
}

func TestUnknownAccountIsRefusedBeforeTheProof(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		reply := ask[bncs.AccountLogonReply](r.connect(), bncs.AccountLogon{Name: r.unique("nobody")})
		assert.EqualValues(t, bncs.LogonRefused, reply.Status)
	})
}

func TestHashLogonTakesOnlyTheLowerCasedPasswordAndMayBeRetried(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		u, name := r.connect(), r.unique("Alice")
		u.create(name, "Secret1")
		assert.EqualValues(t, bncs.ProofWrong, u.prove(name, "Secret1"))
		assert.EqualValues(t, bncs.ProofNoEmail, u.prove(name, "secret1"))
	})
}

func (u *user) proveByNLS(name, password string) (status uint32) {
	nls := auth.NLSClient{Name: name, Password: password, Secret: auth.Random()}
	challenge := ask[bncs.AccountLogonReply](u, bncs.AccountLogon{ClientKey: nls.PublicKey(), Name: name})
	proofs := nls.Proofs(challenge.Salt, challenge.ServerKey)
	reply := ask[bncs.LogonProofReply](u, bncs.LogonProof{Proof: proofs.Client})
	if reply.Status != bncs.ProofWrong {
		assert.Equal(u.t, proofs.Server, reply.Proof)
	}
	return reply.Status
}

func (r *realm) needNLS() {
	if r.server == nil && os.Getenv("WISP_TEST_REALM_NO_NLS") != "" {
		r.t.Skip("WISP_TEST_REALM_NO_NLS is set")
	}
}

func TestNLSLogonTakesThePasswordInAnyCase(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		r.needNLS()
		u, name := r.connect(), r.unique("Alice")
		u.create(name, "Secret1")
		assert.EqualValues(t, bncs.ProofWrong, u.proveByNLS(name, "Secret2"))
		assert.EqualValues(t, bncs.ProofNoEmail, u.proveByNLS(name, "sECRET1"))
	})
}

func TestAccountMadeWithAVerifierTakesNLSAndNotTheHash(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		r.needNLS()
		u, name, salt := r.connect(), r.unique("Alice"), auth.Random()
		u.do(bncs.AccountCreate{Salt: salt, Verifier: auth.Verifier(name, password, salt), Name: name})
		assert.EqualValues(t, bncs.ProofWrong, u.prove(name, password))
		assert.EqualValues(t, bncs.ProofNoEmail, u.proveByNLS(name, password))
	})
}

func TestSecondLogonWinsAndKeepsItsOwnLetterCase(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		first, bob := r.user("Alice"), r.user("Bob")
		typed := r.unique("aLiCe")
		second := r.connect().enter(typed)
		first.awaitClose()
		assert.Equal(t, typed, second.name)
		assert.Equal(t, []line{info(typed + using + ".")}, bob.say("/where "+first.name))
	})
}

func TestWrongPasswordEvictsNobody(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		alice := r.user("Alice")
		require.EqualValues(t, bncs.ProofWrong, r.connect().prove(alice.name, "guess"))
		assert.Equal(t, []line{info("You are using Warcraft III Frozen Throne.")}, alice.say("/where "+alice.name))
	})
}

func TestDislikedPacketsGetNoAnswerAndNoDisconnect(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		assert.Empty(t, r.connect().do(advert(r.unique("Early"), 0), bncs.ChatCommand{Text: "/where x"}), "before logon")

		alice := r.user("Alice")
		alice.write([]byte{bncs.Magic, 0xEE, 4, 0})
		assert.Empty(t, alice.do(), "unknown id")
		alice.write([]byte{bncs.Magic, bncs.StartAdvert{}.ID(), 5, 0, 0})
		assert.Empty(t, alice.do(), "short body")
		assert.Empty(t, alice.say("/"+strings.Repeat("x", 255)), "long text")
		assert.Empty(t, alice.do(bncs.AccountLogon{Name: alice.name}), "logon after logon")
	})
}
