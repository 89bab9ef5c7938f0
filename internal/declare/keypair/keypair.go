// Package keypair declares a KeyPair: an EC2 key pair whose key can change under the machines that have it.
package keypair

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/steady/steady/internal/aws/sshkey"
	"github.com/steady/steady/internal/memory"
	"github.com/steady/steady/internal/names"
	"github.com/steady/steady/internal/stack"
	"github.com/steady/steady/internal/tf"
)

type Spec struct {
	// Token is the PublicKey if that holds a token. If not, Key is set, unless there is a problem with it.
	Token string
	Key   sshkey.Key
	Name  string
	Tags  map[string]string
}

type Pair struct {
	*stack.Core // its main resource is the aws_key_pair
	Spec
	// PublicKey is a trigger whose input is the key.
	PublicKey *tf.Resource
	// FirstName is a token for what a machine knows the pair by.
	FirstName string

	local   string // ends the names of the construct's locals
	nameRef string // the token that Ref has given
	// createdFirstBy is found at synth: the user that passes create_before_destroy on to the pair.
	createdFirstBy string
}

func Declare(c *stack.Core, s Spec) *Pair {
	// A construct whose id is "Default" has no name of its own.
	k := &Pair{Core: c, Spec: s, local: c.Stack.LogicalID(c.Self, "Key")}
	k.rememberKey()
	// The provider compares the key's text, comment included, and an import reads none. So the key is remembered.
	lifecycle := tf.Lifecycle{
		IgnoreChanges:      []string{"public_key", "key_name", "key_name_prefix"},
		ReplaceTriggeredBy: []*tf.Resource{k.PublicKey},
	}
	k.keepName(&lifecycle, "key_name")
	c.RequireRegion(&lifecycle)
	c.DeclareMain(names.Main, tf.Config{Lifecycle: lifecycle, Body: k.body})
	k.rememberFirstName()

	*stack.Shared[[]*Pair](c.Stack) = append(In(c.Stack), k)
	c.Stack.On(stack.Adapt, k.adaptToUsers)
	c.Stack.On(stack.Judge, k.judge)
	return k
}

func In(s *stack.Stack) []*Pair { return *stack.Shared[[]*Pair](s) }

// Ref returns a token for the pair's name, by which [Named] finds it.
func (k *Pair) Ref() string {
	if k.nameRef == "" {
		k.nameRef = *k.Use().Ref("key_name")
	}
	return k.nameRef
}

// Named returns the pair, of any stack of the app, whose name a token is, or nil.
func Named(app *stack.App, token string) *Pair {
	for _, s := range app.Stacks {
		for _, k := range In(s) {
			if token != "" && k.nameRef == token {
				return k
			}
		}
	}
	return nil
}

// WithoutSuffix returns the name that a pair's first key had. The provider completes the suffix with 26 characters.
func WithoutSuffix(name any) tf.Expr {
	return tf.Exprf(`replace(%s, %s, "")`, name, "/"+names.KeyPairNext+"[0-9a-f]{26}$/")
}

// keepName refuses a Name that is not the one in a resource's attribute.
func (k *Pair) keepName(l *tf.Lifecycle, attribute string) {
	if has := tf.Expr("self." + attribute); k.Name != "" {
		l.Ensure(tf.Exprf("%s == %s", WithoutSuffix(has), WithoutSuffix(tf.Exprf("coalesce(%s, %s)", k.Name, has))),
			"A key pair cannot be renamed. Give Name the name that it has now. For another name, add a "+
				"KeyPair with another id; a machine that goes over to it is replaced.")
	}
}

// name gives each key the same name, so that nothing which takes the name sees a change.
//
// A Name that has been taken out is remembered for later keys. It is not used for the first key, which may have failed
// for that very name. Of a key behind a token, a plan may not know whether it is the first.
func (k *Pair) name() tf.Expr {
	first := k.PublicKey.Attr("triggers_replace")
	return tf.Exprf(`coalesce(%s, try(%s.key, "") == %s ? "" : %[2]s.name, "login-${%[4]s}")`,
		k.Name, first, k.keyDigest(), k.PublicKey.Attr("id"))
}

func (k *Pair) keyDigest() string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(k.Key.SSH()))) }

// body has a pair that is made while the old one stands take another name.
func (k *Pair) body() tf.Block {
	key, name := k.PublicKey, k.name()
	body := tf.Block{"public_key": key.Attr("input"), "key_name": name}
	if k.createdFirstBy != "" {
		isFirst := tf.Exprf("%s == %s", key.Attr("triggers_replace.since"), memory.Now)
		body["key_name"] = tf.Exprf("%s ? %s : null", isFirst, name)
		body["key_name_prefix"] = tf.Exprf(`%s ? null : "${%s}`+names.KeyPairNext+`"`, isFirst, name)
	}
	body.Set("tags", k.Tags)
	return body
}

// stableKey matches the tokens, besides those that are never held, that are unknown only when the key is new.
var stableKey = regexp.MustCompile(
	`^\$\{(tls_private_key` + stack.ResourceName + `public_key_openssh|file\("[^"$]*"\))\}$`)

// rememberKey declares a trigger that is updated and never replaced, so it also keeps what must outlast a key.
func (k *Pair) rememberKey() {
	first := map[string]any{"name": cmp.Or(k.Origin.ImportID, k.Name), "since": memory.Now}
	if k.Name != "" && !k.Origin.TakesOver() {
		first["key"] = k.keyDigest()
	}
	trigger := memory.Trigger{Value: k.Key.SSH(), First: first}
	if k.Token != "" {
		trigger.Value = k.usableKey()
		trigger.Lifecycle.Require(tf.Exprf(`%s != ""`, trigger.Value), "PublicKey "+stack.MustBePublicKey)
		if k.Stack.MayTurnUnknown(k.Token) && !stableKey.MatchString(k.Stack.Resolve(k.Token)) {
			stack.HoldWhile(&trigger.Lifecycle, tf.Exprf("self.input == %s", trigger.Value), "PublicKey", "input")
		}
	}
	k.PublicKey = k.Remember(names.KeyPairKey, trigger)
}

// usableKey returns a local for a key that is a token.
func (k *Pair) usableKey() tf.Expr {
	return k.Stack.Local("key_pair_key_"+k.local, func() any {
		if k.Stack.HoldsPrivateKey(k.Token) {
			return stack.PublicKeyIn("")
		}
		return stack.PublicKeyIn(k.Token)
	})
}

// rememberFirstName pins the pair's first name, by which machines know it.
//
// It also compares the key with EC2's, which the provider never does. A remembered key that is new replaces nothing,
// so a pair that is taken over, or whose replacement has failed, would otherwise keep another key in silence.
func (k *Pair) rememberFirstName() {
	pair := k.Main
	// A lookup that named the pair itself would wait for the apply whenever a tag changes.
	id := k.Stack.Local("key_pair_id_"+k.local, func() any { return pair.Attr("key_pair_id") })
	live := k.LookUp("Live", "aws_key_pair", func() tf.Block {
		body := tf.Block{"filter": []tf.Block{{"name": "key-pair-id", "values": []any{id}}}, "include_public_key": true}
		if pair.HasOverride("region") {
			body["region"] = pair.Attr("region")
		}
		return body
	})
	pin := memory.Pin{
		Value: memory.Later(func() any { return WithoutSuffix(pair.Attr("key_name")) }),
		Until: memory.Now, Keeps: []string{"input", "triggers_replace"}, // when it was made
	}
	pin.Lifecycle.Require(tf.Later(func() tf.Expr {
		return tf.Exprf(`strcontains(replace(%s, %s, ""), split(" ", %s)[1])`,
			live.Attr("public_key"), `/\s/`, k.PublicKey.Attr("input"))
	}), tf.Later(func() tf.Expr {
		return tf.ExprOf("The key pair in EC2 has another key than PublicKey. To take a pair over, give the key that it " +
			"has now. To put PublicKey in its place, run this in the stack's folder: terraform apply -replace=" +
			pair.Address())
	}))
	k.keepName(&pin.Lifecycle, "input") // the pair of a new key would take any name
	if k.Name == "" {
		name := k.Stack.Local("key_pair_name_"+k.local, func() any {
			return tf.Exprf(`%s ? "" : %s`, k.createdFirstBy != "", WithoutSuffix(pair.Attr("key_name")))
		})
		// The name is made from the trigger's id, which a plan does not know if it makes that anew.
		since := k.Stack.Local("key_pair_since_"+k.local, func() any { return k.PublicKey.Attr("triggers_replace.since") })
		sameID := tf.Exprf("%s != %s || self.triggers_replace == %[2]s", since, memory.Now)
		pin.Lifecycle.Ensure(tf.Exprf(`alltrue([%s, contains(["", self.input], %s)])`, sameID, name),
			"The key pair is to be made anew, and would get another name. Give Name the name that it has now.")
	}
	k.FirstName = k.Remember(names.KeyPairFirstName, pin).LaterRef("input")
}

// adaptToUsers has a pair that is made first take another name, and reports the machines that this would replace.
func (k *Pair) adaptToUsers(p *stack.Pass) {
	if k.createdFirstBy = p.CreatedFirstBy(k.Main); k.createdFirstBy == "" {
		return
	}
	resources, _ := p.Read()["resource"].(map[string]any)
	machines, _ := resources["aws_instance"].(map[string]any)
	for _, name := range tf.SortedKeys(machines) {
		body, _ := machines[name].(map[string]any)
		lifecycle, _ := body["lifecycle"].(map[string]any)
		ignored := fmt.Sprint(lifecycle["ignore_changes"])
		if ignored != "all" && !strings.Contains(ignored, "key_name") &&
			strings.Contains(fmt.Sprint(body["key_name"]), k.Main.Address()+".") {
			k.Problem("PublicKey", "a new key would replace aws_instance.%s: it gets another name, since %s has "+
				"create_before_destroy. Put key_name into that machine's ignore_changes", name, k.createdFirstBy)
		}
	}
}

// judge reports a token that is made from a private key, and a name that EC2 would refuse as a duplicate.
func (k *Pair) judge(p *stack.Pass) {
	type place struct{ alias, name string }
	if p.HoldsPrivateKey(k.Token) {
		k.Problem("PublicKey", "%v", sshkey.ErrPrivate)
	}
	if k.Name != "" && !slices.ContainsFunc([]string{"key_name", "provider", "region"}, k.Main.HasOverride) {
		if first := p.Claim(place{p.AliasOf(k.Provider), p.Identify(k.Name)}, k.Core); first != nil {
			k.Problem("Name", "%s is also the name of %s, and a region has a name once; choose another, or use that pair",
				stack.Show(k.Name), first.Path())
		}
	}
	k.CheckTags("Tags", k.Main, k.Tags, nil)
}
