package edits

import "time"

// The things of a site.
const (
	Balancer Thing = "the balancer"
	Name     Thing = "the name's record"
	Machines Thing = "the machines"
)

var (
	secondName = Props{"DomainNames.1": "shop.#.example"}
	twoZones   = Props{"SubnetIDs.0": "@subnet", "SubnetIDs.1": "@farSubnet"}
	thirdZone  = Props{"SubnetIDs.2": "@thirdSubnet"}
)

// Behind each balancer the explorer puts a group of one machine, in its first subnet.
var loadBalancer = Construct{
	Name: "LoadBalancer", Page: "load-balancer.md",
	Base: Props{
		"DomainNames.0": "www.#.example", "Zones.0.Name": "#.example", "Zones.0.ID": "@zone", "Tags.Name": "#",
	},
	Unrelated: Props{"Tags.Unrelated": "yes"},
	Rows: []Row{{
		Edit: "the order or case of names; the construct's id or parent, with `RenamedFrom`; `DependsOn`; " +
			"`Provider`, in one account and region",
		Trials: []Trial{
			{Before: secondName, Edit: Props{"DomainNames.0": "shop.#.example", "DomainNames.1": "WWW.#.example"},
				OnlyLiteral: true},
			{Edit: renamed, Alone: true}, {Edit: Props{"DependsOn.0": "@first", "Provider": "@same"}, OnlyLiteral: true},
		},
	}, {
		Edit: "`Zones`", Note: "as for [a certificate](certificate.md#what-each-edit-does)", Covers: []string{"Zones"},
		Test: "TestExplorer",
	}, {
		Edit: "`Tags`; a subnet in a further zone", Effect: InPlace,
		Trials: []Trial{{Edit: Props{"Tags.Team": "web"}}, {Before: twoZones, Edit: thirdZone}},
	}, {
		Edit: "`HealthPath`", Effect: InPlace, Gap: true, Note: "**interrupts**, unless the machines that run answer it",
		Trials: []Trial{{Edit: Props{"HealthPath": "/health"}}},
	}, {
		Edit: "taking a subnet out", Effect: InPlace, Gap: true, Note: "**interrupts** the targets in its zone",
		Trials: []Trial{{Before: twoZones.With(thirdZone), Edit: Props{"SubnetIDs.2": nil}, OnlyLiteral: true}},
	}, {
		Edit:   "taking out a subnet whose zone is among a group's own `SubnetIDs`",
		Effect: Refused, Says: "would get no traffic",
		Trials: []Trial{{Before: twoZones.With(thirdZone), Edit: Props{"SubnetIDs.0": nil}, OnlyLiteral: true}},
	}, {
		Edit: "adding a name", Effect: Replaces, Loses: []Thing{Certificate}, Note: "the new one is in use first",
		Trials: []Trial{{Edit: secondName}},
	}, {
		Edit: "dropping a name", Effect: Replaces, Loses: []Thing{Certificate, Record, Name},
		Trials: []Trial{{Before: secondName, Edit: Props{"DomainNames.1": nil}}},
	}, {
		Edit: "giving a name to another balancer", Effect: Replaces, Loses: []Thing{Certificate},
		Note: "**interrupts** that name", Test: "TestTheReviewNamesTheGapsOfASite",
	}, {
		Edit: "`-replace` of the target group or a name's record", Effect: Replaces,
		Note: "**interrupts**", Test: "TestTheReviewNamesTheGapsOfASite",
	}, {
		Edit: "`-replace` of a listener", Effect: Deletes,
		Note: "the site is down until the next deploy", Test: "TestTheReviewNamesTheGapsOfASite",
	}, {
		Edit: "the construct's id or parent, without `RenamedFrom`", Effect: Replaces, Loses: []Thing{Balancer, Certificate},
		Note:   "after a release, and after the names have moved",
		Trials: []Trial{{Edit: newID, Alone: true, OnlyLiteral: true}},
	}, {
		Edit: "removing the construct", Effect: Deletes, Loses: []Thing{Balancer, Certificate, Record, Name}, Gap: true,
		Trials: []Trial{{Edit: removed, OnlyLiteral: true}},
	}, {
		Edit: "`Port`", Effect: Refused, Says: "Give the LoadBalancer another id",
		Trials: []Trial{{Edit: Props{"Port": 8080}, OnlyLiteral: true}},
	}, {
		Edit: "two subnets in one zone", Effect: Refused, Says: "availability zone of its own",
		Trials: []Trial{{Before: twoZones, Edit: Props{"SubnetIDs.2": "@subnet2"}, OnlyLiteral: true}},
	}, {
		Edit: "subnets of another VPC; the provider's region", Effect: Refused,
		Test: "TestAnotherPortOrNetworkTakesANewBalancer",
	}},
}

// releases returns a trial for each edit, of which none takes a second.
func releases(before Props, edits ...Props) (trials []Trial) {
	for _, edit := range edits {
		trials = append(trials, Trial{Before: before, Edit: edit, Alone: true})
	}
	return trials
}

func unlessUnknown(trials ...Trial) []Trial {
	for i := range trials {
		trials[i].Except, trials[i].Alone = &releasedOnUnknown, true
	}
	return trials
}

var serverGroup = Construct{
	Name: "ServerGroup", Page: "server-group.md",
	Base: Props{
		"InstanceType": "t3.micro", "CPUCredits": "unlimited", "UserData": "release 1", "Tags.Name": "#",
		"TargetGroupARNs.0": "@site", "SecurityGroupIDs.0": "@siteGroup",
	},
	Unrelated: Props{"Tags.Unrelated": "yes"},
	Rows: []Row{{
		Edit: "the construct's id or parent, with `RenamedFrom`; `DependsOn`; `Provider`, in one region; " +
			"a key in `Role.PolicyARNs` whose ARN is written out; `ImageUpdate`, with no newer image",
		Trials: unlessUnknown(
			Trial{Before: jane, Edit: renamed, Back: []Thing{Machines, Role}},
			Trial{Edit: Props{"DependsOn.0": "@first", "Provider": "@same"}, OnlyLiteral: true},
			Trial{Before: policy, Edit: Props{"Role.PolicyARNs.a": nil, "Role.PolicyARNs.b": "@policy"}, OnlyLiteral: true},
		),
	}, {
		Edit: "a newer image at AWS", Test: "TestCoreAReleaseThatFailsLeavesTheOldMachinesServing",
	}, {
		Edit: "`Count`, `Logins`, `ReleaseTimeout`; adding a policy to `Role`, and its other props", Effect: InPlace,
		Covers: []string{"Role"},
		Trials: unlessUnknown(
			Trial{Edit: Props{"Count": 3}}, Trial{Edit: Props{"Count": 1}, OnlyLiteral: true}, Trial{Edit: jane},
			Trial{Before: team, Edit: Props{"Logins.joe": nil}, OnlyLiteral: true},
			Trial{Edit: policy.With(Props{"ReleaseTimeout": time.Hour}), OnlyLiteral: true},
		),
	}, {
		Edit: "`Tags`, the provider's `DefaultTags`", Effect: InPlace, Note: "machines get them from their launch on",
		Trials: unlessUnknown(Trial{Edit: Props{"Tags.Team": "web"}},
			Trial{Edit: Props{"Provider": "@tagged"}, OnlyLiteral: true}),
	}, {
		Edit:   "`UserData`, `InstanceType`, `CPUCredits`, `System`, `SecurityGroupIDs`, `SubnetIDs`",
		Effect: Replaces, Loses: []Thing{Machines}, Note: "a release",
		Trials: append(releases(nil, Props{"UserData": "release 2"}, Props{"InstanceType": "t4g.small"},
			Props{"CPUCredits": "standard"}, Props{"System": "ubuntu-24.04"}, Props{"SecurityGroupIDs.1": "@group"}, twoZones),
			Trial{Edit: Props{"UserData": "release 2", "Count": 1}, Alone: true, OnlyLiteral: true}),
	}, {
		Edit:   "`AMI`; `ImageUpdate`, with a newer image; a further target group",
		Effect: Replaces, Loses: []Thing{Machines}, Note: "a release", Covers: []string{"ImageUpdate", "TargetGroupARNs"},
		Trials: []Trial{{Before: pinned, Edit: Props{"AMI": "@image2"}, Alone: true, OnlyLiteral: true}},
	}, {
		Edit: "taking a target group out", Effect: Replaces, Loses: []Thing{Machines}, Gap: true,
		Note:   "**interrupts** the site that they leave",
		Trials: []Trial{{Edit: Props{"TargetGroupARNs.0": nil}, Alone: true, OnlyLiteral: true}},
	}, {
		Edit: "`Role.Name`, `Role.Path`", Effect: Replaces, Loses: []Thing{Machines, Role}, Note: "a release",
		Trials: []Trial{{Before: policy, Edit: Props{"Role.Name": "#"}, Alone: true, OnlyLiteral: true}},
	}, {
		Edit: "the construct's id or parent, without `RenamedFrom`", Effect: Replaces, Loses: []Thing{Machines, Role},
		Gap: true, Note: "**interrupts**: the old ones need not wait for the new",
		Trials: []Trial{{Edit: newID, Alone: true, OnlyLiteral: true}},
	}, {
		Edit: "removing the construct", Effect: Deletes, Loses: []Thing{Machines, Role}, Gap: true,
		Trials: []Trial{{Edit: removed, OnlyLiteral: true}},
	}, {
		Edit: "taking `Logins` out, unless an empty one has been deployed", Effect: Refused, Says: "deploy_an_empty_Logins",
		Trials: []Trial{{Before: jane, Edit: Props{"Logins": nil}, OnlyLiteral: true}},
	}},
}

var releasedOnUnknown = Exception{
	Edit:   "a `ServerGroup`'s prop whose edit is a release is unknown at plan, and turns out the same",
	Reason: "a plan cannot tell that from a new value, so it is a release, with no gap",
	Next:   "take `depends_on` off the lookup that gives it",
	expect: func(c Case, e *Expectation) {
		if c.Wiring == Lookup {
			e.Effect, e.Loses = Replaces, []Thing{Machines}
		}
	},
}
