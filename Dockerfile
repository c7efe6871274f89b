FROM python:3.11-slim
COPY . /source
RUN pip install --no-cache-dir -r /source/requirements.txt "/source[text,postgres]" \
    && useradd --create-home collolab \
    && install -d -o collolab -m 700 /data
USER collolab
ENV COLLOLAB_HOME=/data
VOLUME /data
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health/')"]
CMD ["collolab", "serve", "--host", "0.0.0.0", "--no-browser"]
