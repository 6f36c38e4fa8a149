"""What is known of programs: where each takes a secret, and which print one.

A flag with a name that says so, such as `--password`, needs no row here.
"""

# By programs and then the words of a subcommand, the places of a secret:
#   -p     the flag's value, joined or not        -p+    only a joined value, since `-p` alone prompts
#   -u:    what follows the colon in its value    -U%    what follows the percent sign
#   2      the second operand                     2:     what follows the colon in it; `*` is any operand
#   auth>  the operand after that word            >      what follows that sign at the start of an operand
#   -p!    only the first, in a wrapper           */@    what stands between those signs, as in Oracle's logins
# A question mark asks that the value look like a password, where the place takes other things too.
_USAGES = {
    "mysql mariadb mysqldump mariadb-dump mysqladmin mysqlimport mysqlshow mysqlcheck mysqlpump mysqlbinlog": "-p+",
    "mysqlsh mycli mydumper xtrabackup 7z 7za 7zz rar unrar": "-p+ -hp+",
    "mysqladmin mariadb-admin": "password>",
    "mongo mongosh mongodump mongorestore mongoexport mongoimport mongostat cqlsh cypher-shell beeline hdbsql": "-p",
    "sqlcmd osql bcp isql tsql mssql-cli ipmitool mosquitto_pub mosquitto_sub zip unzip zipcloak ncftpput": "-P",
    "couchbase-cli cbq rabbitmqadmin twine ncftp ncftpget rdesktop psexec nodetool jfrog jf useradd usermod": "-p",
    "redis-cli valkey-cli keydb-cli redis-benchmark": "-a auth> requirepass> >",
    "acl: setuser": ">",
    "sqlplus sqlldr expdp impdp rman sqlcl": "*/@",
    "docker podman buildah skopeo nerdctl helm oras crane oc cf az argocd fly sf: login": "-p",
    "az: create": "-p?",
    "vault bao: login": "1?",
    "vault bao: unseal": "1?",
    "curl": "-u: -U: --user: --proxy-user: -E: --cert: -b=?",
    "http https xh httpie": "-a: --auth:",
    "ab hey": "-A: -P: -a:",
    "etcdctl": "--user: -u:",
    "etcdctl: user add": "1:",
    "nmcli": "password> wifi-sec.psk> 802-1x.password>",
    "db2: connect": "using>",
    "lftp": "-u,",
    "sshpass": "-p!",
    "plink pscp psftp putty": "-pw",
    "xfreerdp": "/p:+",
    "cmdkey": "/pass:+",
    "schtasks": "/rp /p",
    "signtool": "/p",
    "net: user": "2?",
    "net: use": "2? 3?",
    "smbclient rpcclient smbget winexe": "-U% --user%",
    "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd": "-w",
    "ldappasswd slappasswd": "-s",
    "snmpwalk snmpget snmpset snmpbulkwalk": "-c? -A -X",
    "ssh-keygen": "-N -P",
    "openssl": "-k -K -pass: -passin: -passout: -password: -hmac",
    "openssl: passwd": "1",
    "security": "-w -P -p?",
    "security: unlock-keychain": "-p",
    "certutil": "-p",
    "htpasswd": "3 2?",
    "mosquitto_passwd": "3",
    "wpa_passphrase": "2",
    "mkpasswd convertto-securestring": "1 -String",
    "rabbitmqctl: add_user": "2",
    "rabbitmqctl: change_password": "2",
    "rabbitmqctl: authenticate_user": "2",
    "neo4j-admin: set-initial-password": "1",
    "mc: alias set": "4",
    "ngrok: add-authtoken": "1",
    "rclone: obscure": "1",
    "wandb: login": "1?",
    "cargo: login": "1?",
    "nuget: push": "-k",
    "nuget: setapikey": "1",
    "ansible-vault: encrypt_string": "1",
    "gh glab: secret set": "-b --body",
    "glab: variable set": "2? -v?",
    "dotnet: user-secrets set": "2",
    "az: secret set": "--value",
    "aws: put-parameter securestring": "--value",
    "aws: put-parameter": "--value?",
    "kubectl oc: create secret": "--from-literal=?",
    "fly flyctl supabase doppler infisical: secrets set": "*=? 2?",
    "vault bao: put": "*=?",
    "pulumi: set --secret": "2",
    "poetry: config": "3?",
    "composer: config": "3?",
    "bundle: config": "*:?",
}

# By program, the words with which it prints a secret. Any other must be asked for one by name, as `printenv TOKEN` is.
_PRINTERS = {
    "pwgen apg mkpasswd diceware gopass secret-tool lpass keepassxc-cli sops": [""],
    "pass": ["show", "generate"],
    "op": ["read", "item get"],
    "bw": ["get", "unlock", "generate"],
    "vault bao": ["kv get", "read", "token create", "operator init"],
    "gh glab fly flyctl heroku vercel turso influx doctl": ["token"],
    "aws": ["get-secret-value", "--with-decryption", "decrypt", "get-login-password", "generate-db-auth-token"],
    "gcloud": ["versions access", "print-access-token", "print-identity-token", "get-key-string"],
    "az": ["secret show", "keys list", "list-keys", "credential show", "get-access-token", "generate-sas"],
    "kubectl oc": ["get secret", "get secrets", "create token", "whoami -t", "view-secret"],
    "kubeadm": ["token"],
    "doppler infisical": ["secrets"],
    "security": ["find-generic-password", "find-internet-password"],
    "keyring": ["get"],
    "git": ["credential fill"],
    "openssl": ["rand"],
    "gpg age": ["-d", "--decrypt"],
    "ansible-vault": ["view", "decrypt"],
    "wg": ["genkey", "genpsk"],
    "rails rake": ["secret", "credentials show"],
    "mix": ["phx.gen.secret"],
    "artisan": ["key generate"],
    "python python3": ["secrets.token_hex", "secrets.token_urlsafe", "get_random_secret_key", "fernet.generate_key"],
}


def _index_usages() -> dict[str, list[tuple[list[str], list[str]]]]:
    index: dict[str, list[tuple[list[str], list[str]]]] = {}
    for key, places in _USAGES.items():
        programs, _, subcommand = key.partition(":")
        usage = (subcommand.split(), places.split())
        for program in programs.split():
            index[f"{program}.exe"] = index[program] = [*index.get(program, ()), usage]
    return index


# By program: the words of each subcommand, and its places.
USAGES = _index_usages()
# The programs whose `-p` alone prompts, so that the next word is an operand.
PROMPTING = frozenset(program for key, places in _USAGES.items() if "-p+" in places for program in key.split())
PRINTERS = {program: forms for programs, forms in _PRINTERS.items() for program in programs.split()}
