version: "2"
linters:
  default: standard
  enable: [depguard, lll]
  exclusions:
    rules:
      - {linters: [depguard, lll], path: _test\.go}
      - {linters: [depguard], path: ^test/}
  settings:
    depguard:
      # Which layer may import which. A layer denies the whole module, and then allows what lies below it. An entry is
      # a prefix unless it ends in $. A file must pass every rule that names it. No layer allows internal/testkit.
      rules:
        programs:
          list-mode: lax
          files: ["$all", "!${config-path}/{cmd,constructs,internal}/**"]
          deny:
            - pkg: github.com/steady/steady/
              desc: the starter and the examples show what a user can write
          allow:
            - github.com/steady/steady/constructs$
        constructs:
          list-mode: lax
          files: ["${config-path}/constructs/**"]
          deny:
            - pkg: github.com/steady/steady/
              desc: a user's stack links nothing of the command
          allow:
            - github.com/steady/steady/internal/aws/
            - github.com/steady/steady/internal/declare/
            - github.com/steady/steady/internal/rules$
            - github.com/steady/steady/internal/stack$
            - github.com/steady/steady/internal/terraform/address$
            - github.com/steady/steady/internal/tf$
        declare:
          list-mode: lax
          files: ["**/internal/declare/**"]
          deny:
            - pkg: github.com/steady/steady/
              desc: a spec comes in and resources go out, so props and other constructs are not seen here
          allow:
            - github.com/steady/steady/internal/aws/
            - github.com/steady/steady/internal/declare/
            - github.com/steady/steady/internal/memory$
            - github.com/steady/steady/internal/names$
            - github.com/steady/steady/internal/rules$
            - github.com/steady/steady/internal/stack$
            - github.com/steady/steady/internal/terraform/address$
            - github.com/steady/steady/internal/terraform/expr$
            - github.com/steady/steady/internal/tf$
        simple-constructs:
          list-mode: lax
          files: ["**/internal/declare/**", "!**/internal/declare/{instance,loadbalancer,servergroup}/**"]
          deny:
            - pkg: github.com/steady/steady/internal/declare/
              desc: these meet only in the stack, and the three that are built of others import them
        stack:
          list-mode: lax
          files: ["**/internal/stack/**"]
          deny:
            - pkg: github.com/steady/steady/
              desc: the stack knows no construct by name
          allow:
            - github.com/steady/steady/internal/aws/
            - github.com/steady/steady/internal/logicalid$
            - github.com/steady/steady/internal/memory$
            - github.com/steady/steady/internal/names$
            - github.com/steady/steady/internal/redact$
            - github.com/steady/steady/internal/rules$
            - github.com/steady/steady/internal/terraform/address$
            - github.com/steady/steady/internal/tf$
        memory:
          list-mode: lax
          files: ["**/internal/memory/**"]
          deny:
            - pkg: github.com/steady/steady/
              desc: a trigger, pin, stamp or lock knows neither the stack nor a construct
          allow:
            - github.com/steady/steady/internal/terraform/address$
            - github.com/steady/steady/internal/tf$
        tf:
          list-mode: lax
          files: ["**/internal/tf/**"]
          deny:
            - pkg: github.com/steady/steady/
              desc: tf wraps cdktf, and knows nothing that is built on it
          allow:
            - github.com/steady/steady/internal/logicalid$
            - github.com/steady/steady/internal/terraform/address$
        shared:
          list-mode: lax
          files: ["**/internal/{logicalid,names,redact,rules}/**", "**/internal/terraform/{address,eval,expr}/**"]
          deny:
            - pkg: github.com/steady/steady/
              desc: the library may link this, so it runs no program and knows no command
          allow:
            - github.com/steady/steady/internal/aws/
            - github.com/steady/steady/internal/terraform/address$
            - github.com/steady/steady/internal/terraform/eval$
            - github.com/steady/steady/internal/terraform/expr$
        aws:
          list-mode: lax
          files: ["**/internal/aws/**"]
          deny:
            - pkg: github.com/steady/steady/
              desc: facts about AWS need nothing else of steady
          allow:
            - github.com/steady/steady/internal/aws/
        tools:
          list-mode: lax
          files: ["**/internal/{process,project,terraform}/**"]
          deny:
            - pkg: github.com/steady/steady/
              desc: every command uses this, so it knows no command and no sandbox
          allow:
            - github.com/steady/steady/internal/aws/
            - github.com/steady/steady/internal/process$
            - github.com/steady/steady/internal/redact$
            - github.com/steady/steady/internal/terraform
        sandbox:
          list-mode: lax
          files: ["**/internal/sandbox/**"]
          deny:
            - pkg: github.com/steady/steady/
              desc: commands use the sandbox, and it knows none of them
          allow:
            - github.com/steady/steady/internal/aws/
            - github.com/steady/steady/internal/process$
            - github.com/steady/steady/internal/project$
            - github.com/steady/steady/internal/redact$
            - github.com/steady/steady/internal/sandbox/
            - github.com/steady/steady/internal/terraform
        command:
          list-mode: lax
          files: ["${config-path}/cmd/**", "**/internal/command/**"]
          deny:
            - pkg: github.com/steady/steady/
              desc: the command judges any stack, so it links neither the library nor the test kit
          allow:
            - github.com/steady/steady/internal/aws/
            - github.com/steady/steady/internal/command
            - github.com/steady/steady/internal/logicalid$
            - github.com/steady/steady/internal/names$
            - github.com/steady/steady/internal/process$
            - github.com/steady/steady/internal/project$
            - github.com/steady/steady/internal/redact$
            - github.com/steady/steady/internal/rules$
            - github.com/steady/steady/internal/sandbox/
            - github.com/steady/steady/internal/terraform
        no-sandbox:
          list-mode: lax
          files: ["**/internal/command/*/**", "!**/internal/command/{check,run}/**"]
          deny:
            - pkg: github.com/steady/steady/internal/sandbox
              desc: only check and run need a local AWS
        no-cdktf:
          list-mode: lax
          files: ["${config-path}/{cmd,internal}/**", "!**/internal/{declare,memory,stack,testkit,tf}/**"]
          deny:
            - pkg: github.com/aws/constructs-go
              desc: cdktf needs Node, which only a synth may
            - pkg: github.com/aws/jsii-runtime-go
              desc: cdktf needs Node, which only a synth may
            - pkg: github.com/hashicorp/terraform-cdk-go
              desc: cdktf needs Node, which only a synth may
        new-package:
          list-mode: lax
          files:
            - "**/internal/**"
            - "!**/internal/{aws,command,declare,logicalid,memory,names,process,project}/**"
            - "!**/internal/{redact,rules,sandbox,stack,terraform,testkit,tf}/**"
          deny:
            - pkg: github.com/steady/steady/
              desc: give this package a layer in .golangci.yml
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
