# The SDK versions that this commit is built with.
buildbot:
  gcc:
    version: '12.2.0'
  cuda12:
    version: '12.8.93'
  hip:
    version: '5.2.21153'
