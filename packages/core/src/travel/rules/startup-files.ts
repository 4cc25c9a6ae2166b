/** What every site exports. A copy sees little of its host's /etc, and everyday programs read these. */
export const STARTUP_FILES = [
  '/etc/profile /etc/profile.d /etc/bash.bashrc /etc/bashrc /etc/inputrc /etc/zsh /etc/zshenv /etc/zprofile',
  '/etc/csh.cshrc /etc/csh.login /etc/csh',
  '/etc/lmod /etc/environment-modules /etc/modulefiles',
  '/etc/manpath.config /etc/man_db.conf /etc/gitconfig /etc/gitattributes /etc/magic /etc/conda',
  '/etc/localtime /etc/timezone /etc/locale.conf /etc/locale.alias /etc/default/locale',
].flatMap((line) => line.split(' '));
