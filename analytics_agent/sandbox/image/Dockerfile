# The libraries of `execute_python`. The program that uses them is sent with each container,
# so an image stays good when analytics-agent is upgraded.
ARG BASE=python:3.12-slim

FROM ${BASE} AS install
ARG PIP_NO_INDEX=false
COPY . /context
RUN python -m pip install --no-cache-dir --only-binary :all: --find-links /context \
    --target /libraries --requirement /context/requirements.txt

FROM ${BASE}
COPY --from=install /libraries /libraries
ENV PYTHONPATH=/libraries MPLBACKEND=Agg
# The root is read-only at run time, so bytecode and the font list are made now.
RUN python -m compileall -q -j 0 -x '/(test|tests|lib2to3|site-packages)/' \
    "$(python -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')" \
    && MPLCONFIGDIR=/etc/matplotlib python -c 'import matplotlib.pyplot' \
    && chmod -R a+rX /etc/matplotlib
USER 65534:65534
