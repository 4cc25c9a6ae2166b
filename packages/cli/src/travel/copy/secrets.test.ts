import { sentVariables } from '@intertie/core';
import { expect, test } from 'vitest';
import { mentionsSecret } from './secrets.ts';

test('the variables of an ordinary login do not look secret', () => {
  const env = {
    LS_COLORS: 'rs=0:di=01;34:*.key=01;33:*passwd=0;38;2;166;226;46:*shadow=0;38;2;166;226;46',
    STARSHIP_SESSION_KEY: '2214310672104391',
    XDG_RUNTIME_DIR: '/run/user/1000',
    XDG_SESSION_ID: '4711',
    XKB_DEFAULT_KEYBOARD: 'pc105',
    KEYMAP: 'uk',
    GIT_ASKPASS: '/usr/libexec/openssh/gnome-ssh-askpass',
    LESSOPEN: '||/usr/bin/lesspipe.sh %s',
    CONDA_PROMPT_MODIFIER: '(tokenizer) ',
    CONDA_PREFIX: '/home/ada/miniforge3/envs/task-specific-fine-tuning-of-language-models',
    EBROOTTOKENIZERS: '/opt/apps/tokenizers/0.15.2-GCCcore-12.3.0',
    LOADEDMODULES: 'GCC/12.3.0:tokenizers/0.15.2',
    __LMOD_REF_COUNT_PATH: '/opt/apps/bwa/bin:1;/usr/bin:2',
    _ModuleTable001_: btoa('_ModuleTable_ = {\nMTversion = 3,\nc_rebuildTime = false,\nfamily = {},\n}'),
    'BASH_FUNC_module%%': '() {  eval "$($LMOD_CMD bash "$@")"\n}',
    https_proxy: 'http://proxy.example.org:3128',
  };
  expect(sentVariables(env, {}, mentionsSecret)).toHaveProperty('env', env);
});
