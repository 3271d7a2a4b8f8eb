//! What to paste into each CI system, as plain text.

use testledger_model::ProjectSlug;

/// What a recipe needs to know of the server.
#[derive(Clone)]
pub struct Destination {
    /// From [`inert_address`].
    pub url: String,
    pub project: ProjectSlug,
    pub needs_token: bool,
}

pub struct CiSystem {
    /// As the address bar has it.
    pub id: &'static str,
    pub name: &'static str,
    pub where_to_paste: &'static str,
    /// Follows "Create a token with the upload scope, and".
    pub where_the_token_goes: &'static str,
    /// For a server that has a client and needs a token. Each of those takes one whole line.
    template: &'static str,
}

impl CiSystem {
    pub fn recipe(&self, destination: &Destination, has_client: bool) -> String {
        let is_needed = |line: &&str| {
            (has_client || !line.contains("install.sh")) && (destination.needs_token || !line.contains("_TOKEN"))
        };
        let lines: Vec<_> = self.template.lines().filter(is_needed).collect();
        let text = lines.join("\n").replace("{client}", if has_client { "./testledger-ci" } else { "testledger" });
        text.replace("{project}", destination.project.as_str()).replace("{url}", &destination.url)
    }
}

/// Without its final slash, and escaped so that between single quotes it is text to YAML, Groovy and the shell.
pub fn inert_address(url: &str) -> String {
    let mut inert = String::new();
    for byte in url.trim_end_matches('/').bytes() {
        if byte.is_ascii_alphanumeric() || b"-._~:/[]%".contains(&byte) {
            inert.push(byte.into());
        } else {
            inert.push_str(&format!("%{byte:02X}"));
        }
    }
    inert
}

/// The first is the default. In a fresh folder, a failed fetch leaves no client to run, and so fails the job.
pub static CI_SYSTEMS: [CiSystem; 7] = [
    CiSystem {
        id: "shell",
        name: "Shell",
        where_to_paste: "In a terminal, or in the script of any CI job:",
        where_the_token_goes: "export it as TESTLEDGER_TOKEN.",
        template: r#"export TESTLEDGER_URL='{url}' TESTLEDGER_PROJECT='{project}'
curl -fsSL "$TESTLEDGER_URL/client/install.sh" | sh -s -- "$TESTLEDGER_URL"
{client} run -- pytest -v --junitxml=junit.xml"#,
    },
    // GitHub and Azure signal only a step's shell when they cancel a job, so `exec` puts the client in its place.
    CiSystem {
        id: "github",
        name: "GitHub Actions",
        where_to_paste: "Among a job's steps:",
        where_the_token_goes: "keep it as the secret TESTLEDGER_TOKEN.",
        template: r#"- run: |
    curl -fsSL "$TESTLEDGER_URL/client/install.sh" | sh -s -- "$TESTLEDGER_URL"
    exec {client} run -- pytest -v --junitxml=junit.xml
  env:
    TESTLEDGER_URL: '{url}'
    TESTLEDGER_PROJECT: '{project}'
    TESTLEDGER_MATRIX: ${{ toJSON(matrix) }}
    TESTLEDGER_TOKEN: ${{ secrets.TESTLEDGER_TOKEN }}"#,
    },
    CiSystem {
        id: "gitlab",
        name: "GitLab CI",
        where_to_paste: "In .gitlab-ci.yml:",
        where_the_token_goes: "keep it as the CI/CD variable TESTLEDGER_TOKEN, masked and not protected.",
        template: r#"test:
  variables:
    TESTLEDGER_URL: '{url}'
    TESTLEDGER_PROJECT: '{project}'
  script: |
    curl -fsSL "$TESTLEDGER_URL/client/install.sh" | sh -s -- "$TESTLEDGER_URL"
    {client} run -- pytest -v --junitxml=junit.xml"#,
    },
    // Between single quotes, Groovy leaves `$` to the shell.
    CiSystem {
        id: "jenkins",
        name: "Jenkins",
        where_to_paste: "Among the stages of a Jenkinsfile:",
        where_the_token_goes: "keep it as the secret text testledger-token.",
        template: r#"stage('Test') {
  environment {
    TESTLEDGER_URL = '{url}'
    TESTLEDGER_PROJECT = '{project}'
    TESTLEDGER_TOKEN = credentials('testledger-token')
  }
  steps {
    sh 'curl -fsSL "$TESTLEDGER_URL/client/install.sh" | sh -s -- "$TESTLEDGER_URL"'
    sh '{client} run -- pytest -v --junitxml=junit.xml'
  }
}"#,
    },
    // Buildkite fills in a single `$` as it reads the pipeline, before the step's variables are set.
    CiSystem {
        id: "buildkite",
        name: "Buildkite",
        where_to_paste: "Among a pipeline's steps:",
        where_the_token_goes: "export it as TESTLEDGER_TOKEN from the agent's environment hook.",
        template: r#"- command: |
    curl -fsSL "$$TESTLEDGER_URL/client/install.sh" | sh -s -- "$$TESTLEDGER_URL"
    {client} run -- pytest -v --junitxml=junit.xml
  env:
    TESTLEDGER_URL: '{url}'
    TESTLEDGER_PROJECT: '{project}'"#,
    },
    CiSystem {
        id: "circleci",
        name: "CircleCI",
        where_to_paste: "Among a job's steps:",
        where_the_token_goes: "keep it as TESTLEDGER_TOKEN in a context or in the project's settings.",
        template: r#"- run:
    command: |
      curl -fsSL "$TESTLEDGER_URL/client/install.sh" | sh -s -- "$TESTLEDGER_URL"
      {client} run -- pytest -v --junitxml=junit.xml
    environment:
      TESTLEDGER_URL: '{url}'
      TESTLEDGER_PROJECT: '{project}'"#,
    },
    CiSystem {
        id: "azure",
        name: "Azure Pipelines",
        where_to_paste: "Among a job's steps:",
        where_the_token_goes: "keep it as the secret variable testledgerToken.",
        template: r#"- script: |
    curl -fsSL "$TESTLEDGER_URL/client/install.sh" | sh -s -- "$TESTLEDGER_URL"
    exec {client} run -- pytest -v --junitxml=junit.xml
  env:
    TESTLEDGER_URL: '{url}'
    TESTLEDGER_PROJECT: '{project}'
    TESTLEDGER_TOKEN: $(testledgerToken)"#,
    },
];
